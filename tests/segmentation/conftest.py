from functools import cache

import pytest

from seglab import Segmentation, segment
from tests.segmentation.customers import METHODS, customers


@cache
def fitted(method):
    return segment(customers(), method=method, k=3)


def fresh(method):
    shared = fitted(method)
    return Segmentation(shared.model, shared.labels, customers()["customer_id"])


@pytest.fixture(params=METHODS)
def each_method(request):
    return fresh(request.param)


@pytest.fixture
def result():
    return fresh("kmeans")
