"""The Home screen, which shows a card for every vault on the computer and searches them all."""
