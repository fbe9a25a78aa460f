<?xml version="1.0" encoding="UTF-8"?>
<bookmarks>
  <location name="with a view" start_time="1798176113.000000000" end_time="1798176113.100000000" weft_view="{'span_ns': &lt;int64 100000000&gt;, 'filter': &lt;'cpu == 1'&gt;, 'lanes': &lt;[('thread', int64 210, 'demo', uint32 0), ('cpu', 1, 'demo', 0)]&gt;, 'counters': &lt;@a(ss) []&gt;}" weft_id="95c0ea1d6fa93a4b"/>
  <location name="on an event" cpu="2" time="1798176111.120143404" weft_event="x86_irq_vectors_local_timer_entry" weft_id="3b1f0c6e52d7a914"/>
</bookmarks>
