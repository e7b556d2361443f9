"""The scout: a small dense network that maps lines and spalls over a whole frame, and its loss."""

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rig.core.arrays import U8, Floats
from rig.detect.encoding import SCOUT_STRIDE_PX
from rig.training.masked import UNSURE

# What a tile's label says when it has no mask, as targets outside 0-1.
UNKNOWN, SOMEWHERE = -1.0, -2.0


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
        nn.init.constant_(self.maps.get_parameter("bias"), -4)

    def forward(self, x: Tensor) -> Tensor:
        """Logits at a quarter of the size: for each map, four channels that unfold to 2 x 2 cells."""
        fine = self.to_4(x)
        middle = self.to_8(fine)
        coarse = self.to_16(middle)
        coarse = coarse + self.at_16(coarse)
        middle = middle + functional.interpolate(self.from_16(coarse), scale_factor=2.0)
        fine = fine + functional.interpolate(self.from_8(middle), scale_factor=2.0)
        logits: Tensor = self.maps(self.from_4(fine))
        return logits


def target(label: str, mask: U8 | None, side_px: int) -> Floats:
    """2 x rows x columns: a soft ridge along each centre line, and the spalls."""
    cells = side_px // SCOUT_STRIDE_PX
    if mask is None:
        line, spall = {"none": (0, 0), "spalling": (UNKNOWN, SOMEWHERE)}.get(label, (SOMEWHERE, UNKNOWN))
        return np.array([line, spall], np.float32)[:, None, None] * np.ones((cells, cells), np.float32)
    away_px = cv2.distanceTransform((mask[0] < 192).astype(np.uint8), cv2.DIST_L2, 3)
    line_map = np.exp(-((away_px.clip(0, 10) / 2.2) ** 4))
    maps = np.stack(
        [
            cv2.resize(full, (cells, cells), interpolation=cv2.INTER_AREA)
            for full in (line_map, mask[1] / np.float32(255))
        ]
    )
    unsure = (mask[0, ::SCOUT_STRIDE_PX, ::SCOUT_STRIDE_PX] == UNSURE) & (maps[0] < 0.5)
    maps[0][unsure] = UNKNOWN
    return maps


def loss(logits: Tensor, targets: Tensor) -> Tensor:
    maps = functional.pixel_shuffle(logits, 2).flatten(2)
    targets = targets.flatten(2)
    known = targets >= 0
    wanted = targets.clamp(min=0)
    errors = functional.binary_cross_entropy_with_logits(maps, wanted, reduction="none") * known
    by_pixel = (errors * (1 + 2 * wanted)).mean(2) @ torch.tensor([20.0, 1.0])

    # A tile's strongest cells should agree with its label. This is all that unmasked tiles teach,
    # and on sound ones it mines the hardest negatives. Real labels are often wrong, so cap their pull.
    strongest = maps.topk(48, dim=2).values.mean(2).sigmoid()
    present, absent = targets[..., 0] == SOMEWHERE, (targets == 0).all(2)
    by_tile = -(torch.log(0.04 + 0.96 * strongest) * present + torch.log(1 - 0.98 * strongest) * absent)
    return (by_pixel + by_tile @ torch.tensor([0.6, 0.2])).mean()
