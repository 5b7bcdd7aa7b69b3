"""What the black-box tests share: a server process, clients and small utilities."""
