"""What setup.cfg cannot ask for: the import hook's .pth file in site-packages, and the experiments in the package."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithHook(build_py):
    """Builds the package with its .pth file and its experiments."""

    def run(self) -> None:
        """Build as usual, then copy those two in."""
        super().run()
        # An editable wheel takes nothing from build_lib, only what is put straight into install_lib.
        folder = self.get_finalized_command("install").install_lib if self.editable_mode else self.build_lib
        self.copy_file("coref_ext/compat/coref_ext.pth", str(Path(folder) / "coref_ext.pth"))
        if not self.editable_mode:
            self.copy_tree("experiments", str(Path(folder) / "coref_ext/resources/experiments"))


setup(cmdclass={"build_py": BuildWithHook})
