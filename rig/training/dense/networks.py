"""The networks that draw maps. Each map is four channels of logits at a quarter size, which unfold to 2 x 2 cells."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
"""Its early layers are plain convolutions, which processors run several times faster than MobileNetV2's."""
RARE = -4
"""The logit that every map starts from, since most cells hold nothing."""


def _unit(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Scout(nn.Module):
    """A U-net of plain convolutions, which int8 kernels run fastest, at 2,500 products a pixel.

    Even kernels halve the size without shifting the picture. It sees about 200 px, enough to tell a
    formwork line by its straightness.
    """

    def __init__(self) -> None:
        super().__init__()
        self.to_4 = nn.Sequential(_unit(2, 16, 4, 2), _unit(16, 32, 4, 2), _unit(32, 32))
        self.to_8 = nn.Sequential(_unit(32, 48, 2, 2), _unit(48, 48))
        self.to_16 = nn.Sequential(_unit(48, 64, 2, 2), _unit(64, 64))
        self.at_16 = nn.Sequential(_unit(64, 64), _unit(64, 64))
        self.from_16 = _unit(64, 48, 1)
        self.from_8 = nn.Sequential(_unit(48, 32))
        self.from_4 = _unit(32, 16)
        self.maps = nn.Conv2d(16, 8, 3, padding=1)
        nn.init.constant_(self.maps.get_parameter("bias"), RARE)

    def forward(self, x: Tensor) -> Tensor:
        fine = self.to_4(x)
        middle = self.to_8(fine)
        coarse = self.to_16(middle)
        coarse = coarse + self.at_16(coarse)
        middle = middle + functional.interpolate(self.from_16(coarse), scale_factor=2.0)
        fine = fine + functional.interpolate(self.from_8(middle), scale_factor=2.0)
        logits: Tensor = self.maps(self.from_4(fine))
        return logits


class ColourNet(nn.Module):
    """LineNet and AreaNet: a U-net on an ImageNet backbone, whose coarsest cells each see the whole view."""

    def __init__(self, maps: int, pretrained: bool) -> None:
        super().__init__()
        backbone = timm.create_model(BACKBONE, pretrained=pretrained)
        self.stem = nn.Sequential(backbone.get_submodule("conv_stem"), backbone.get_submodule("bn1"))
        self.down = nn.ModuleList(list(backbone.get_submodule("blocks").children())[:4])
        self.up = nn.ModuleList([_unit(128, 96, 1), _unit(96, 64), _unit(64, 32)])
        self.at_4 = _unit(32, 24)
        self.maps = nn.Conv2d(24, 4 * maps, 3, padding=1)
        nn.init.constant_(self.maps.get_parameter("bias"), RARE)

    def forward(self, x: Tensor) -> Tensor:
        x, finer = self.stem(x), []
        for stage in self.down:
            finer.append(x := stage(x))
        for step, skipped in zip(self.up, finer[-2::-1], strict=True):
            x = skipped + functional.interpolate(step(x), scale_factor=2.0)
        logits: Tensor = self.maps(self.at_4(x))
        return logits

    @torch.no_grad()
    def even_out(self, inputs: Tensor) -> None:
        """Rescales the third stage's channels, and undoes that wherever they are read, so no answer changes.

        ImageNet leaves their ranges 80 to 1 apart, and in 8 bits the largest would drown the rest. Only the root of
        each ratio is taken out: all of it would move the trouble into the weights.
        """
        stage, after = (list(self.down[index].children()) for index in (2, 3))
        ranges = nn.Sequential(self.stem, *self.down[:3])(inputs).abs().amax((0, 2, 3))
        gains = (ranges.median() / ranges).sqrt()
        for writer in [*stage, self.up[0]]:
            norm = [layer for layer in writer.modules() if isinstance(layer, nn.BatchNorm2d)][-1]
            norm.weight.mul_(gains)
            norm.bias.mul_(gains)
        for reader in [*stage[1:], after[0], self.up[1]]:
            first = next(layer for layer in reader.modules() if isinstance(layer, nn.Conv2d))
            is_depthwise = first.groups > 1
            first.weight.div_(gains.view(-1, 1, 1, 1) if is_depthwise else gains.view(1, -1, 1, 1))
