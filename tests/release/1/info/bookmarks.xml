<?xml version="1.0" encoding="UTF-8"?>
<bookmarks>
  <location name="Late &lt;cycle&gt; &amp; &quot;more&quot;" cpu="1" start_time="1798176113.020143404" end_time="1798176113.040143404" tid="210" weft_id="fcdf56685d569cdd">Derrière encoder, 遅い</location>
  <location name="start" time="1798176111.125143404" weft_id="8ab08f6f488295bd"/>
  <!-- added in an editor -->
  <location name="coloured" time="1798176112.5" color="#ff8800" reviewer="kept"/>
  <location name="" time="1798176113.120143404" weft_id="7c6cfe86a534379d"/>
</bookmarks>
