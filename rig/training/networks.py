"""The tile classifiers of the directional-lighting paper, started from ImageNet weights."""

import re

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn

# Expansion, channels, repeats, stride.
BOTTLENECKS = [
    (1, 16, 1, 1),
    (6, 24, 2, 2),
    (6, 32, 3, 2),
    (6, 64, 4, 2),
    (6, 96, 3, 1),
    (6, 160, 3, 2),
    (6, 320, 1, 1),
]
MOBILENET_WEIGHTS = "timm/mobilenetv2_100.ra_in1k"
VGG_WEIGHTS = "timm/vgg16.tv_in1k"
STEM = "base.0.0.weight"


def unit(inputs: int, outputs: int, kernel: int = 1, stride: int = 1, groups: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU6())


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, outputs: int, expansion: int, stride: int) -> None:
        super().__init__()
        wide = inputs * expansion
        expand = [unit(inputs, wide)] if expansion > 1 else []
        self.layers = nn.Sequential(*expand, unit(wide, wide, 3, stride, groups=wide), unit(wide, outputs)[:2])
        self.residual = stride == 1 and inputs == outputs

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.layers(x)
        return x + y if self.residual else y


def head(features: int, outputs: int) -> nn.Sequential:
    dense = [nn.Linear(features, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, outputs)]
    return nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), *dense)


class MobileNet(nn.Module):
    """MobileNetV2 with the paper's head: FusedNet on three channels, MCNet on any number of lights."""

    def __init__(self, channels: int, outputs: int) -> None:
        super().__init__()
        layers: list[nn.Module] = [unit(channels, 32, 3, 2)]
        width = 32
        for expansion, filters, repeats, stride in BOTTLENECKS:
            for repeat in range(repeats):
                layers.append(Bottleneck(width, filters, expansion, 1 if repeat else stride))
                width = filters
        self.base = nn.Sequential(*layers, unit(width, 1280))
        self.head = head(1280, outputs)

    def forward(self, x: Tensor) -> Tensor:
        logits: Tensor = self.head(self.base(x))
        return logits

    def adopt(self, weights: dict[str, Tensor]) -> None:
        """Take another MobileNet's weights. Channels that it lacks get the mean of its stem's kernels."""
        stem, channels = weights[STEM], self.state_dict()[STEM].shape[1]
        extra = stem.mean(1, keepdim=True).repeat(1, max(0, channels - stem.shape[1]), 1, 1)
        self.load_state_dict(self.state_dict() | weights | {STEM: torch.cat([stem, extra], 1)[:, :channels]})

    def adopt_imagenet(self) -> None:
        theirs = load_file(hf_hub_download(MOBILENET_WEIGHTS, "model.safetensors"))
        self.adopt({ours: tensor for name, tensor in theirs.items() if (ours := _our_name(name))})


def vgg16() -> nn.Sequential:
    """Its convolutions with ImageNet weights, for the baseline after Zoubir."""
    layers: list[nn.Module] = []
    width = 3
    for filters, repeats in [(64, 2), (128, 2), (256, 3), (512, 3), (512, 3)]:
        for _ in range(repeats):
            layers += [nn.Conv2d(width, filters, 3, padding=1), nn.ReLU()]
            width = filters
        layers.append(nn.MaxPool2d(2))
    network, theirs = nn.Sequential(*layers), load_file(hf_hub_download(VGG_WEIGHTS, "model.safetensors"))
    network.load_state_dict({name: theirs[f"features.{name}"] for name in network.state_dict()})
    return network


def _our_name(timm_name: str) -> str | None:
    layer, _, parameter = timm_name.rpartition(".")
    ends = {"conv_stem": "0.0", "bn1": "0.1", "conv_head": "18.0", "bn2": "18.1"}
    if layer in ends:
        return f"base.{ends[layer]}.{parameter}"
    if not (match := re.fullmatch(r"blocks\.(\d)\.(\d)\.(\w+)", layer)):
        return None
    stage, repeat, part = int(match[1]), int(match[2]), match[3]
    block = 1 + sum(repeats for _, _, repeats, _ in BOTTLENECKS[:stage]) + repeat
    convolutions = ["conv_pw", "conv_dw", "conv_pwl"] if stage else ["conv_dw", "conv_pw"]
    place = f"{int(part[2]) - 1}.1" if part.startswith("bn") else f"{convolutions.index(part)}.0"
    return f"base.{block}.layers.{place}.{parameter}"
