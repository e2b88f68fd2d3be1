<!-- Posture and walking
     A posture ends by itself; a shift or a walk lasts. -->
<bml xmlns="http://www.bml-initiative.org/bml/bml-1.0">
  <posture id="p1" end="3.5">
    <pose part="ARMS" lexeme="ARMS_CROSSED"/>
  </posture>
  <speech id="s1" start="p1:ready"><text>I have been standing here all day.</text></speech>
  <locomotion id="away" target="0.9, 0, -1.2" start="p1:end"/>
  <locomotion id="back" target="0, 0, 0" start="away:end"/>
  <speech id="s2" start="back:end"><text>That is much better.</text></speech>
  <gaze id="z1" target="user" influence="WHOLE" start="back:end" end="s2:end+1"/>
  <posture id="p2" start="back:end" end="s2:end+1.5">
    <pose part="ARMS" lexeme="ARMS_AKIMBO"/>
  </posture>
</bml>
