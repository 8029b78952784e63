"""The parts of train.py: a model of each game's network, the games, and the fit."""
