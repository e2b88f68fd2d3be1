<!-- Tea for Tom: props, reaching and seats
     It plays in the scene of tea.json. Each character has a block, and Tom's is timed by Ann's. -->
<bml id="ann" characterId="ann" xmlns="http://www.bml-initiative.org/bml/bml-1.0" xmlns:gestus="urn:gestus:1">
  <speech id="offer" start="0.3"><text>You look as if you could do with some tea.</text></speech>
  <locomotion id="round" target="-0.05, 0, -0.88" facing="cup" start="1"/>
  <gestus:reach id="take" target="cup" action="PICK_UP" start="round:end"/>
  <gestus:reach id="give" target="tom" action="GIVE" start="take:end"/>
  <speech id="here" start="give:ready"><text>Here you are.</text></speech>
  <postureShift id="sit" start="give:end"><stance type="SITTING" target="leftChair"/></postureShift>
  <speech id="ask" perform="true" target="tom" start="sit:end"><text>Now, tell me everything. How was the journey?</text></speech>
</bml>
<bml id="tom" characterId="tom" xmlns="http://www.bml-initiative.org/bml/bml-1.0" xmlns:gestus="urn:gestus:1">
  <gaze id="watch" target="ann" start="0.3" end="ann:give:ready"/>
  <gazeShift id="attend" target="ann" start="ann:give:relax+0.3"/>
  <speech id="thanks" target="ann" start="ann:give:relax+0.4"><text>Thank you.</text></speech>
  <speech id="answer" perform="true" target="ann" start="ann:ask:end+0.3">
    <text>It was long, and very cold. I thought we would never get here.</text>
  </speech>
  <gestus:reach id="put" target="table" action="PUT_DOWN" start="answer:end"/>
</bml>
