# The public API. Type checkers read this list, and so does `__init__.py`, which loads it lazily.

from .advice.hint import hint as hint
from .advice.results import Chance as Chance
from .advice.results import Hint as Hint
from .advice.results import Option as Option
from .advice.results import Review as Review
from .advice.review import review as review
from .formats.families import deal as deal
from .formats.reading import parse as parse
from .game.cards import Card as Card
from .game.errors import IllegalMoveError as IllegalMoveError
from .game.errors import InvalidDealError as InvalidDealError
from .game.errors import InvalidMoveError as InvalidMoveError
from .game.errors import InvalidOptionError as InvalidOptionError
from .game.errors import KlondikeError as KlondikeError
from .game.moves import Move as Move
from .game.position import Observation as Observation
from .game.position import Position as Position
from .game.replay import replay as replay
from .game.rules import Rules as Rules
from .players.as_function import strategy as strategy
from .players.environment.arrays import gym_strategy as gym_strategy
from .players.errors import StrategyError as StrategyError
from .players.loading import versioned as versioned
from .search.limits import Limits as Limits
from .search.result import Interrupted as Interrupted
from .search.result import Result as Result
from .search.solve import solve as solve
from .study.compare import compare as compare
from .study.errors import ProofError as ProofError
from .study.errors import StoreError as StoreError
from .study.errors import WorkerError as WorkerError
from .study.generate.grading import Grade as Grade
from .study.generate.grading import grade as grade
from .study.generate.records import GradedDeal as GradedDeal
from .study.generate.selection import DealSet as DealSet
from .study.generate.selection import generate as generate
from .study.rate import rate as rate
from .study.results import Study as Study
from .study.results import StudyInterrupted as StudyInterrupted
from .study.results import StudyTable as StudyTable
from .study.run import read_studies as read_studies

__version__: str
