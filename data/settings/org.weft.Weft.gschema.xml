<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="weft">
  <schema id="org.weft.Weft" path="/org/weft/Weft/">
    <key name="color-scheme" type="s">
      <choices>
        <choice value="system"/>
        <choice value="light"/>
        <choice value="dark"/>
      </choices>
      <default>"system"</default>
      <summary>Style</summary>
      <description>Whether the window is light, dark, or follows the system.</description>
    </key>
  </schema>
</schemalist>
