"""A row that goes on in a second line where it is short of room, and so widens no window."""

from PyQt5.QtCore import QRect, QSize
from PyQt5.QtWidgets import QHBoxLayout


class FlowLayout(QHBoxLayout):
    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((box.bottom() + 1 for box in self._boxes(width)), default=0)

    def minimumHeightForWidth(self, width: int) -> int:
        return self.heightForWidth(width)

    def minimumSize(self) -> QSize:
        widest = max((size.width() for size in self._sizes()), default=0)
        return QSize(widest, super().minimumSize().height())

    def setGeometry(self, rect: QRect) -> None:
        for index, box in enumerate(self._boxes(rect.width())):
            if item := self.itemAt(index):
                item.setGeometry(box.translated(rect.topLeft()))

    def _sizes(self) -> list[QSize]:
        return [item.sizeHint() for item in map(self.itemAt, range(self.count())) if item]

    def _boxes(self, width: int) -> list[QRect]:
        boxes, x, y = [], 0, 0
        for size in self._sizes():
            if x and x + size.width() > width:
                x, y = 0, y + size.height() + self.spacing()
            boxes.append(QRect(x, y, size.width(), size.height()))
            x += size.width() + self.spacing()
        return boxes
