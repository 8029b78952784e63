"""A PettingZoo environment, with the observations and actions of `Batch`."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from ._batch import Episode, deck_to_deal
from ._board import Board

Observation = dict[str, NDArray[np.int8]]
PLAYERS = {True: "player_0", False: "player_1"}


class Env(AECEnv):  # type: ignore[misc]
    """`player_0` is White or Red. In Amazons, a player takes three actions in a row."""

    def __init__(self, variant: str, fen: str | None, deck: str | None, render_mode: str | None) -> None:
        super().__init__()
        self._start = Board(variant, fen)
        self.metadata = {"name": f"kyudo_{self._start.variant}", "render_modes": ["ansi", "human"]}
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"unknown render_mode {render_mode!r}: choose ansi or human")
        if self._start.is_game_over():
            raise ValueError("the game is already over in this position")
        self._deck, self.render_mode = deck_to_deal(self._start, fen, deck), render_mode
        self._random = np.random.default_rng()
        self.possible_agents = list(PLAYERS.values())
        self.reset()

        def space() -> spaces.Dict:
            planes, ranks, files = self.episode.observation_shape
            observation = spaces.Box(0, 1, (ranks, files, planes), np.int8)
            return spaces.Dict(observation=observation, action_mask=spaces.Box(0, 1, (actions,), np.int8))

        actions = self.episode.action_count
        self.observation_spaces = {agent: space() for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    @property
    def board(self) -> Board:
        """A copy of the game up to the last whole turn."""
        return self.episode.board

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._random = np.random.default_rng(seed)
        start = self._start if self._deck is None else Board.deal(int(self._random.integers(2**63)), self._deck)
        self.episode, self.agent_selection = Episode(start), PLAYERS[start.turn]
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0), dict.fromkeys(self.agents, 0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> Observation:
        """The planes are those of the side to move, on the last axis. Only the agent to move has legal actions."""
        planes, mask = self.episode.observe()
        may_act = agent == self.agent_selection and not self.terminations.get(agent, True)
        return {
            "observation": np.moveaxis(planes, 0, -1).astype(np.int8, "C"),
            "action_mask": (mask & may_act).view(np.int8),
        }

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
        elif action is None:
            raise TypeError(f"{self.agent_selection} is still playing, so the action must not be None")
        elif self.episode.step(action):
            board = self.board
            self.agent_selection = PLAYERS[board.turn]
            if outcome := board.outcome():
                self.terminations = dict.fromkeys(self.agents, True)
                if outcome.winner is not None:
                    self.rewards = {agent: 1 if side == outcome.winner else -1 for side, agent in PLAYERS.items()}
                    self._accumulate_rewards()
            if self.render_mode == "human":
                self.render()

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self.board, end="\n\n")
        return str(self.board) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to free."""
