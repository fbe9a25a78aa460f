<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/weft/Weft">
    <file>style.css</file>
    <file>weft-filter-bar.ui</file>
    <file>weft-event-view.ui</file>
  </gresource>
</gresources>
