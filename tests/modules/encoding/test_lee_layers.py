import torch

from coref_ext.modules.encoding.lee_layers import HighwayLstm
from tests.support import assert_same_values_and_gradients, randomise


def plain_direction(layer, direction, words):
    state, cell, states = layer.first_state[direction, 0], layer.first_cell[direction, 0], []
    for word in words:
        gates = word @ layer.input_weight[direction] + state @ layer.state_weight[direction] + layer.bias[direction, 0]
        write, candidate, show = gates.chunk(3)
        cell = (1 - write.sigmoid()) * cell + write.sigmoid() * candidate.tanh()
        state = cell.tanh() * show.sigmoid()
        states.append(state)
    return torch.stack(states)


def test_a_batch_equals_each_sentence_word_by_word():
    lstm = randomise(HighwayLstm(5, hidden_dim=3, layers=3), 0.5).eval()
    lengths = [2, 6, 1, 6, 4]
    inputs = torch.randn(5, 6, 5, requires_grad=True)
    mask = torch.arange(6) < torch.tensor(lengths)[:, None]
    sentences = []
    for padded, length in zip(inputs, lengths, strict=True):
        words = padded[:length]
        for depth, layer in enumerate(lstm.layers):
            output = torch.cat([plain_direction(layer, 0, words), plain_direction(layer, 1, words.flip(0)).flip(0)], 1)
            gate = lstm.highways[depth - 1](output).sigmoid() if depth else None
            words = gate * output + (1 - gate) * words if depth else output
        sentences.append(words)
    assert_same_values_and_gradients(lstm(inputs, mask)[mask], torch.cat(sentences), [inputs, *lstm.parameters()])
