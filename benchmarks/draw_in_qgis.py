"""Have QGIS draw map files with the styles that it finds in them, and their legend.

    /usr/bin/python3 benchmarks/draw_in_qgis.py picture.png next.gpkg target.gpkg

The first file is drawn on top. It needs QGIS's own Python (Debian: python3-qgis), and no screen.
"""

import os
import sys
from pathlib import Path

from qgis import core
from qgis.PyQt.QtCore import QRectF

PAGE_MM = (297, 210)
LEGEND_MM = 50


def draw(picture: str, files: list[str]) -> None:
    project = core.QgsProject.instance()
    layers = [
        (core.QgsRasterLayer if file.endswith(".tif") else core.QgsVectorLayer)(
            file, Path(file).name
        )
        for file in files
    ]
    project.addMapLayers(layers)
    project.setCrs(layers[-1].crs())
    layout = core.QgsPrintLayout(project)
    layout.initializeDefaults()
    frame = core.QgsLayoutItemMap(layout)
    frame.attemptSetSceneRect(QRectF(LEGEND_MM, 0, PAGE_MM[0] - LEGEND_MM, PAGE_MM[1]))
    frame.setCrs(layers[-1].crs())
    frame.setLayers(layers)
    frame.zoomToExtent(layers[-1].extent())
    layout.addLayoutItem(frame)
    layout.addLayoutItem(core.QgsLayoutItemLegend(layout))
    settings = core.QgsLayoutExporter.ImageExportSettings()
    settings.dpi = 120
    core.QgsLayoutExporter(layout).exportToImage(picture, settings)


if __name__ == "__main__":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = core.QgsApplication([], False)
    application.initQgis()
    draw(sys.argv[1], sys.argv[2:])
    application.exitQgis()
