"""The Review view: five tabs of lists, beside a pane with the details of the chosen row."""
