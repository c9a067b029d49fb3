"""The fast GRU against the plain cell, and that against torch's own layers."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from replication import BNGRUClassifier
from replication.models._neural.gru_stack import GRUStack
from replication.models._neural.noise import Noise
from replication.models._neural.plain_gru import batch_norm, plain_cell
from replication.models._neural.training import stack
from replication.models.improved_gru import ImprovedBNGRUClassifier

SIZE, VARIABLES, CLASSES = 3, 4, 2
CPU = torch.device("cpu")
#: Where each of the plain cell's matrices lies in the stored ones.
PLACES = {"zx": ("x", 0), "rx": ("x", 1), "hx": ("x", 2)}
PLACES |= {"zh": ("zr", 0), "rh": ("zr", 1), "hh": ("c", 0)}


def random_weights(layers, placement, size=SIZE, variables=VARIABLES):
    """Return the weights of two seeds, stacked."""
    model = BNGRUClassifier(size, layers, batch_norm=placement)
    model.window_shape_, model.classes_ = [1, variables], np.arange(CLASSES)
    rng = np.random.default_rng(0)
    return {n: torch.tensor(rng.normal(size=(2, *w.shape))) for n, w in model._initial(rng).items()}


def plain_features(w, X, layers, normalise=batch_norm):
    """Run the plain cell with one seed's weights, on windows (batch, horizon, variables)."""
    sequence, size = list(X.swapaxes(0, 1)), len(w["h0"])
    for n in range(layers):
        b = dict(zip("zrh", w[f"b{n}"][:, 0].chunk(3), strict=True))
        h = w[f"h{n}"].T.expand(len(X), -1)
        for t, x in enumerate(sequence):

            def W(name, v, n=n, t=t):
                stored, place = PLACES[name]
                own = slice(place * size, (place + 1) * size)
                a, gamma = v @ w[f"W_{stored}{n}"][:, own], w.get(f"gamma_{stored}{n}")
                plain = gamma is None or (t == 0 and stored != "x")
                return a if plain else normalise(a, gamma[own, 0])

            h = sequence[t] = plain_cell(x, h, W, b)
    return torch.sigmoid(h @ w["W_o"].T + w["b_o"].T)


def test_the_plain_cell_equals_torchs_where_the_reset_gate_commutes():
    torch.manual_seed(0)
    theirs = torch.nn.GRUCell(VARIABLES, SIZE).requires_grad_(False)
    theirs.weight_hh[2 * SIZE :] *= torch.eye(SIZE)  # r (W h) = W (r h) for a diagonal W
    theirs.bias_hh.zero_()
    matrices = [*theirs.weight_ih.chunk(3), *theirs.weight_hh.chunk(3)]
    W = dict(zip(["rx", "zx", "hx", "rh", "zh", "hh"], matrices, strict=True))
    b = dict(zip("rzh", theirs.bias_ih.chunk(3), strict=True))
    x, h = torch.randn(5, VARIABLES), torch.randn(5, SIZE)
    torch.testing.assert_close(plain_cell(x, h, lambda name, v: v @ W[name].T, b), theirs(x, h))


def test_the_plain_batch_norm_equals_torchs():
    torch.manual_seed(0)
    a, gamma = torch.randn(9, SIZE) * 0.01 + 0.02, torch.randn(SIZE)
    expected = functional.batch_norm(a, None, None, gamma, training=True)
    torch.testing.assert_close(batch_norm(a, gamma), expected)


@pytest.mark.parametrize("placement", ["none", "hidden", "input", "both"])
@pytest.mark.parametrize(
    ("layers", "horizon", "batch", "size", "variables"),
    [(1, 1, 7, 3, 4), (1, 3, 7, 8, 7), (4, 5, 6, 7, 8), (2, 3, 1, 3, 1), (2, 2, 5, 1, 2)],
)
def test_features_loss_and_gradients_equal_the_plain_cells(
    layers, horizon, batch, size, variables, placement
):
    """This also runs the derivative of the group norm, which torch does not make public."""
    w, rng = random_weights(layers, placement, size, variables), np.random.default_rng(5)
    network = GRUStack(w)
    for _ in range(2):  # the second pass finds the first one's numbers in its memory
        X = torch.tensor(rng.normal(size=(2, batch, horizon, variables)))
        y = torch.tensor(rng.integers(CLASSES, size=(2, batch)))
        features, (losses, _) = network.features(X), network.learn(X, y)
    for seed in range(2):
        own = {name: weight[seed].clone().requires_grad_() for name, weight in w.items()}
        expected = plain_features(own, X[seed], layers)
        loss = functional.cross_entropy(expected @ own["W_softmax"].T + own["b_softmax"].T, y[seed])
        gradients = torch.autograd.grad(loss, list(own.values()), materialize_grads=True)
        torch.testing.assert_close((features[seed].T, losses[seed]), (expected, loss))
        torch.testing.assert_close(
            {name: gradient[seed] for name, gradient in network.packed.gradients.items()},
            dict(zip(own, gradients, strict=True)),
        )


def test_the_default_normalises_the_hidden_products_only():
    X, y = np.random.default_rng(0).normal(size=(8, 2, VARIABLES)), np.arange(8) % 2
    weights = BNGRUClassifier(epochs=1).fit(X, y).weights_
    assert {name for name in weights if "gamma" in name} == {"gamma_zr0", "gamma_c0"}


@pytest.mark.parametrize("placement", ["hidden", "both"])
def test_prediction_normalises_with_the_training_windows_at_each_step(placement):
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(60, 4, VARIABLES)), rng.normal(2, 3, size=(600, 4, VARIABLES))
    settings = {"scaling": "none", "epochs": 3, "batch_size": 16, "random_state": 0}
    model = BNGRUClassifier(SIZE, 2, batch_norm=placement, **settings).fit(X, np.arange(60) % 3)

    def by_training(a, gamma):
        return gamma * (a - a[:60].mean(0)) / (a[:60].var(0, correction=0) + 1e-5).sqrt()

    w = {name: torch.tensor(weight).double() for name, weight in model.weights_.items()}
    expected = plain_features(w, torch.tensor(np.concatenate([X, new])), 2, by_training)
    np.testing.assert_allclose(model.transform(new), expected[60:], atol=1e-5)


def test_it_learns_an_order_that_no_single_sample_shows():
    X = np.random.default_rng(0).normal(size=(900, 3, 1))
    y = X[:, 0, 0] > X[:, 2, 0]
    model = BNGRUClassifier(8, epochs=15, learning_rate=0.03, random_state=0).fit(X[:600], y[:600])
    assert model.score(X[600:], y[600:]) > 0.93


@pytest.mark.parametrize(
    "setting",
    [{"layers": 0}, {"batch_norm": "yes"}, {"epochs": 0}, {"scaling": "z"}, {"device": "gpu"}],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        BNGRUClassifier(**setting).fit(np.eye(4), [0, 1, 0, 1])


def test_fresh_windows_keep_each_class_mean_and_covariance():
    rng = np.random.default_rng(0)
    y = np.arange(8000) % 2
    X = rng.normal(size=(8000, 2, 2)).cumsum(1) * [1, 0.5] + y[:, None, None]
    model = ImprovedBNGRUClassifier()
    x, codes = model._fit_inputs(X, y)
    epochs = model._epoch_windows(stack([x], CPU), torch.tensor(codes[None]), Noise([rng], CPU))
    first, second = (next(epochs)[0].flatten(1).cpu().numpy() for _ in range(2))
    assert abs(np.corrcoef(first[y == 0, 0], second[y == 0, 0])[0, 1]) < 0.05
    for label in (0, 1):
        real, drawn = x[y == label].reshape(-1, 4), first[y == label]
        np.testing.assert_allclose(drawn.mean(0), real.mean(0), atol=0.06)
        np.testing.assert_allclose(np.cov(drawn.T), np.cov(real.T), atol=0.15)


def test_whitening_reveals_a_broken_relation_between_variables():
    rng = np.random.default_rng(0)
    y = np.arange(1200) % 2
    flow = rng.normal(size=1200)
    X = np.column_stack([flow, flow + 0.002 * rng.normal(size=1200) + 0.03 * y])
    plain, improved = (
        kind(8, epochs=10, random_state=0).fit(X[:800], y[:800]).score(X[800:], y[800:])
        for kind in (BNGRUClassifier, ImprovedBNGRUClassifier)
    )
    assert plain < 0.6 and improved > 0.9


@pytest.mark.parametrize(("size", "threads"), [(30, 1), (300, 2)])
def test_a_small_network_trains_on_one_thread_and_gives_the_rest_back(size, threads, monkeypatch):
    seen, learn, before = set(), GRUStack.learn, torch.get_num_threads()
    monkeypatch.setattr(
        GRUStack, "learn", lambda *a: seen.add(torch.get_num_threads()) or learn(*a)
    )
    torch.set_num_threads(2)
    BNGRUClassifier(size, epochs=1, device="cpu").fit(np.eye(8), np.arange(8) % 2)
    after = torch.get_num_threads()
    torch.set_num_threads(before)
    assert (seen, after) == ({threads}, 2)
