<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/weft/Weft">
    <file>style.css</file>
    <file alias="gtk/help-overlay.ui">weft-shortcuts.ui</file>
    <file alias="icons/scalable/apps/org.weft.Weft.svg">../data/desktop/org.weft.Weft.svg</file>
    <file>weft-window.ui</file>
    <file>weft-welcome.ui</file>
    <file>weft-trace-page.ui</file>
    <file>weft-trace-status.ui</file>
    <file>weft-timeline.ui</file>
    <file>weft-lane-menu.ui</file>
    <file>weft-live-bar.ui</file>
    <file>weft-export-form.ui</file>
    <file>weft-export-dialog.ui</file>
    <file>weft-connect-dialog.ui</file>
    <file alias="icons/scalable/actions/weft-filter-symbolic.svg">icons/weft-filter-symbolic.svg</file>
    <file>weft-types-panel.ui</file>
    <file>weft-trace-panel.ui</file>
    <file>weft-sidebar.ui</file>
    <file>weft-details-panel.ui</file>
    <file>weft-bookmarks-panel.ui</file>
    <file>weft-bookmark-row.ui</file>
    <file>weft-bookmark-editor.ui</file>
    <file>weft-filter-bar.ui</file>
    <file>weft-event-view.ui</file>
    <file>weft-analysis-page.ui</file>
    <file>weft-latency-page.ui</file>
    <file>weft-profile-page.ui</file>
    <file>weft-query-page.ui</file>
    <file>weft-span-dialog.ui</file>
    <file>weft-lane-editor.ui</file>
    <file>weft-lanes-dialog.ui</file>
    <file>weft-share-dialog.ui</file>
    <file>weft-clocks-box.ui</file>
    <file>weft-findings-panel.ui</file>
    <file>weft-why-view.ui</file>
  </gresource>
</gresources>
