from coref_ext.cli.main import main

main()
