"""The tile classifiers of the directional-lighting paper, started from ImageNet weights."""

import timm
import torch
from torch import Tensor, nn

MOBILENET = "mobilenetv2_100.ra_in1k"
VGG = "vgg16.tv_in1k"
STEM = "base.conv_stem.weight"


def head(features: int, outputs: int) -> nn.Sequential:
    dense = [nn.Linear(features, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, outputs)]
    return nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), *dense)


class MobileNet(nn.Module):
    """MobileNetV2 with the paper's head: FusedNet on three channels, MCNet on any number of lights."""

    def __init__(self, channels: int, outputs: int) -> None:
        super().__init__()
        self.base = timm.create_model(MOBILENET, in_chans=channels, num_classes=0, global_pool="")
        self.head = head(1280, outputs)

    def forward(self, x: Tensor) -> Tensor:
        logits: Tensor = self.head(self.base(x))
        return logits

    def adopt(self, weights: dict[str, Tensor]) -> None:
        """Take another MobileNet's weights. Channels that it lacks get the mean of its stem's kernels."""
        if STEM not in weights:
            weights = self._from_format_1(weights)
        stem, channels = weights[STEM], self.state_dict()[STEM].shape[1]
        extra = stem.mean(1, keepdim=True).repeat(1, max(0, channels - stem.shape[1]), 1, 1)
        self.load_state_dict(self.state_dict() | weights | {STEM: torch.cat([stem, extra], 1)[:, :channels]})

    def adopt_imagenet(self) -> None:
        self.adopt(timm.create_model(MOBILENET, pretrained=True, num_classes=0).state_dict(prefix="base."))

    def _from_format_1(self, weights: dict[str, Tensor]) -> dict[str, Tensor]:
        """Those files hold the same layers, numbered in order, as in `base.2.layers.0.1.weight`."""

        def layers(names: list[str]) -> list[str]:
            return list(dict.fromkeys(name.rpartition(".")[0] for name in names))

        def place(layer: str) -> tuple[str, list[int]]:
            return layer.partition(".")[0], [int(part) for part in layer.split(".") if part.isdigit()]

        ours = dict(zip(sorted(layers([*weights]), key=place), layers([*self.state_dict()]), strict=True))
        return {f"{ours[name.rpartition('.')[0]]}.{name.rpartition('.')[2]}": each for name, each in weights.items()}


def vgg16() -> list[nn.Module]:
    """Its convolutions with ImageNet weights, for the baseline after Zoubir."""
    return list(timm.create_model(VGG, pretrained=True).get_submodule("features").children())
