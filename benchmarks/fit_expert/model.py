"""The network of `solver/players/expert/network.py` in PyTorch, and its loss."""

from collections.abc import Sequence
from itertools import combinations
from math import prod

import numpy as np
import torch
from scipy.sparse import csr_array
from torch.nn import Parameter
from torch.nn.functional import binary_cross_entropy_with_logits, embedding_bag

from benchmarks.fit_expert.lessons import Lessons
from solver.jit.vectors import WIDTH
from solver.players.expert.features import FEATURE_COUNT, SHAPES
from solver.players.expert.network import (
    BIAS,
    FIRST_SCORE_HEAD,
    HEAD_COUNT,
    HEAD_SIZE,
    OUTPUT,
    UNIT,
)
from solver.players.expert.node import Network

_RANKING_WEIGHT = 8  # Of the errors between the plans of a lesson, against the error they share.
_SCORE_WEIGHT = 2.5  # The errors of a score are about this much smaller than those of a chance.
_LEAST_VARIANCE = 0.01


class _SumRows(torch.autograd.Function):
    """A matrix of ones and zeros times a table.

    Its gradient is the same sum by the transposed matrix, which is far faster than PyTorch's own.
    """

    @staticmethod
    def forward(context, table, ones, transposed):
        context.transposed = transposed
        return _sum_rows(table.detach(), ones)

    @staticmethod
    def backward(context, gradient):
        return _sum_rows(gradient.contiguous(), context.transposed), None, None


def _sum_rows(table: torch.Tensor, ones: csr_array) -> torch.Tensor:
    rows, starts = torch.from_numpy(ones.indices), torch.from_numpy(ones.indptr)
    return embedding_bag(rows, table, starts, mode="sum", include_last_offset=True)


def _ones(columns: np.ndarray, counts: np.ndarray, width: int) -> tuple[csr_array, csr_array]:
    """A matrix whose rows take so many of these columns in turn, and its transpose."""
    starts = np.concatenate(([0], np.cumsum(counts))).astype(np.int32)
    ones = np.ones(len(columns), np.int8), columns.astype(np.int32, copy=False), starts
    matrix = csr_array(ones, shape=(len(counts), width))
    return matrix, matrix.T.tocsr()


def _shared_rows() -> tuple[csr_array, csr_array]:
    """Each pattern has a shared row for each of its parts, and for each set of all but one."""
    columns, width = [], 0
    for shape in SHAPES.values():
        parts, own = np.indices(shape).reshape(len(shape), -1), []
        for size in sorted({1, len(shape) - 1} - {0}):
            for kept in map(list, combinations(range(len(shape)), size)):
                sizes = [shape[part] for part in kept]
                own.append(width + np.ravel_multi_index(parts[kept], sizes))
                width += prod(sizes)
        columns.append(np.transpose(own))
    counts = np.concatenate([np.full(*each.shape) for each in columns])
    return _ones(np.concatenate([each.ravel() for each in columns]), counts, width)


class Model(torch.nn.Module):
    """Each pattern and head has its own weights plus shared ones, to learn from its like."""

    def __init__(self) -> None:
        super().__init__()
        self._sharing = _shared_rows()
        self.own = Parameter(0.01 * torch.randn(FEATURE_COUNT, WIDTH))
        self.shared = Parameter(torch.zeros(self._sharing[0].shape[1], WIDTH))
        self.own_heads = Parameter(torch.zeros(HEAD_COUNT, HEAD_SIZE, WIDTH))
        self.shared_head = Parameter(WIDTH**-0.5 * torch.randn(HEAD_SIZE, WIDTH))
        self.shared_head.data[BIAS] = 0
        self.register_buffer("uses", torch.zeros(FEATURE_COUNT, dtype=torch.int64))

    def patterns(self) -> torch.Tensor:
        return _SumRows.apply(self.shared, *self._sharing).add_(self.own)

    def loss(self, patterns: torch.Tensor, batch: Sequence[Lessons]) -> torch.Tensor:
        """Of some games of each kind, given the table that `patterns()` returned."""
        sizes = [int(lessons.tally.rows) for lessons in batch]
        pairs = [*zip(batch, sizes, strict=True)]
        columns = np.concatenate([each.patterns[: each.ends[size - 1]] for each, size in pairs])
        counts = np.concatenate([each.counts[:size] for each, size in pairs])
        ones, transposed = _ones(columns, counts, FEATURE_COUNT)
        self.uses += torch.from_numpy(np.diff(transposed.indptr))
        firsts = _SumRows.apply(patterns, ones, transposed).split(sizes)
        return sum(map(self._loss_of_kind, firsts, batch))

    def log_odds(self, first: torch.Tensor, head: int) -> torch.Tensor:
        layers = self.shared_head + self.own_heads[head]
        second = torch.addmm(layers[BIAS], first.relu(), layers[:BIAS])
        return first[:, head] + second.relu() @ layers[OUTPUT]

    def _loss_of_kind(self, first: torch.Tensor, lessons: Lessons) -> torch.Tensor:
        """The cross-entropy of each lesson's mean, and the squared errors between its plans."""
        head, columns = int(lessons.tally.head), (lessons.firsts, lessons.sure, lessons.targets)
        lesson, sure, targets = (torch.from_numpy(each[: len(first)]) for each in columns)
        plans = torch.bincount(lesson)[lesson]
        log_odds, doubt = self.log_odds(first, head), (1 - sure).clamp(min=1e-6)
        chances = log_odds.sigmoid()
        errors = sure + doubt * chances - targets
        errors = errors - torch.zeros(len(first)).index_add(0, lesson, errors)[lesson] / plans
        variances = (doubt * chances * (1 - chances)).detach().clamp(min=_LEAST_VARIANCE)
        ranking = (errors.square() / variances).sum() / 2
        level = binary_cross_entropy_with_logits(
            log_odds, (targets - sure) / doubt, doubt / plans, reduction="sum"
        )
        return (level + _RANKING_WEIGHT * ranking) * (
            _SCORE_WEIGHT if head >= FIRST_SCORE_HEAD else 1
        )

    def copy_into(self, network: Network, patterns: torch.Tensor) -> None:
        network.patterns[:] = (patterns.detach() / float(UNIT)).round_().short().numpy()
        network.heads[:] = (self.shared_head + self.own_heads).detach().numpy()
