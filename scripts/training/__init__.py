"""The parts of train.py and generations.py: a twin of each network, the games, the fit and the gate."""
