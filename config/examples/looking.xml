<!-- Looking and pointing
     A target is a name from the config, another character, or three numbers in metres. -->
<bml xmlns="http://www.bml-initiative.org/bml/bml-1.0">
  <speech id="s1">
    <text>
      Look at <sync id="up"/>that one, high on the wall.
      And there is <sync id="down"/>another, down on the floor. <sync id="back"/>Did you see them?
    </text>
  </speech>
  <gaze id="z1" target="2, 2.2, 1.2" ready="s1:up-0.2" relax="s1:down-0.9"/>
  <pointing id="p1" target="2, 2.2, 1.2" stroke="s1:up"/>
  <gaze id="z2" target="-1.2, 0.2, 1.2" influence="WAIST" ready="s1:down-0.2" relax="s1:back"/>
  <pointing id="p2" target="-1.2, 0.2, 1.2" stroke="s1:down" relax="s1:back-0.3"/>
  <faceLexeme id="f1" lexeme="RAISE_BROWS" amount="0.8" start="s1:back" end="s1:end+0.6"/>
</bml>
