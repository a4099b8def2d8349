"""What any program needs: files, signals, processes, devices and limits."""
