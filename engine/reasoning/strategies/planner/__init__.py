"""A task as a graph of pieces. The rules are in `rules/planner`."""

from engine.reasoning.strategies.planner.driver import Planner
from engine.reasoning.strategies.planner.pieces import Piece
from engine.reasoning.strategies.planner.states import PieceState

__all__ = ["Piece", "PieceState", "Planner"]
