<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <!-- Any file of a trace stands for the whole: its metadata, or one of its streams. -->
  <mime-type type="application/x-ctf-trace">
    <comment>CTF trace</comment>
    <acronym>CTF</acronym>
    <expanded-acronym>Common Trace Format</expanded-acronym>
    <icon name="org.weft.Weft"/>
    <magic priority="60">
      <match type="string" offset="0" value="/* CTF 1.8"/>
      <!-- CTF 2: a sequence of JSON objects, of which the first is the preamble. -->
      <match type="byte" offset="0" value="0x1e">
        <match type="string" offset="1:1024" value="&quot;preamble&quot;"/>
      </match>
      <match type="little32" offset="0" value="0x75d11d57"/>
      <match type="big32" offset="0" value="0x75d11d57"/>
      <match type="little32" offset="0" value="0xc1fc1fc1"/>
      <match type="big32" offset="0" value="0xc1fc1fc1"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-trace-cmd-data">
    <comment>ftrace recording</comment>
    <icon name="org.weft.Weft"/>
    <magic priority="60">
      <match type="string" offset="0" value="\x17\x08\x44tracing"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-perf-data">
    <comment>perf recording</comment>
    <icon name="org.weft.Weft"/>
    <magic priority="60">
      <match type="string" offset="0" value="PERFILE2"/>
      <match type="string" offset="0" value="2ELIFREP"/>
    </magic>
  </mime-type>
</mime-info>
