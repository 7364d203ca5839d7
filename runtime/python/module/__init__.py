"""What each module that `--python` writes starts with: these files, one after another."""
