"""The code that runs the emulator, reads its state and presses its buttons."""
