<!-- Gestures
     Each stroke lands on its word. Between near gestures the hands stay up. -->
<bml xmlns="http://www.bml-initiative.org/bml/bml-1.0">
  <speech id="s1">
    <text>
      <sync id="me"/>I had a question for <sync id="you"/>you.
      Is it over <sync id="there"/>there? <sync id="no"/>No, not at all.
      It was <sync id="large"/>enormous, and <sync id="beat1"/>really, <sync id="beat2"/>truly important.
      Well, <sync id="shrug"/>who knows?
    </text>
  </speech>
  <gesture id="g1" lexeme="ME" stroke="s1:me"/>
  <gesture id="g2" lexeme="YOU" stroke="s1:you"/>
  <gesture id="g3" lexeme="DEICTIC" type="LEFT" mode="LEFT_HAND" stroke="s1:there"/>
  <gesture id="g4" lexeme="NEGATION" stroke="s1:no+0.2"/>
  <head id="h1" lexeme="SHAKE" start="s1:no" repetition="2"/>
  <gesture id="g5" lexeme="LARGE" stroke="s1:large+0.2"/>
  <gesture id="g6" lexeme="BEAT" stroke="s1:beat1+0.1"/>
  <gesture id="g7" lexeme="BEAT" stroke="s1:beat2+0.1"/>
  <gesture id="g8" lexeme="SHRUG" stroke="s1:shrug"/>
</bml>
