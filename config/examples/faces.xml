<!-- Faces
     Emotes, the standard's lexemes and FACS action units, one after another. -->
<bml xmlns="http://www.bml-initiative.org/bml/bml-1.0" xmlns:gestus="urn:gestus:1"
     xmlns:ext="http://www.bml-initiative.org/bml/coreextensions-1.0">
  <gestus:emote id="e1" name="smile"/>
  <gestus:emote id="e2" name="surprise" start="e1:end"/>
  <gestus:emote id="e3" name="sad" start="e2:end"/>
  <faceLexeme id="f1" lexeme="RAISE_LEFT_BROW" amount="1" start="e3:end"/>
  <face id="f2" amount="0.8" start="f1:end" end="f2:start+2">
    <lexeme lexeme="LOWER_BROWS"/>
    <ext:facs au="18"/>
  </face>
</bml>
