// A line that starts with a character's name is spoken, to the other character unless it is tagged #to:reader.
// #point:TARGET makes the speaker point, and the other look. Any other line is narration.
# title: Lost Property
VAR lost = ""

At the end of the last line, behind the last platform, one window is still lit. Two sisters keep it.
Odile: [happy]Good evening! Welcome to Lost Property. #to:reader
Bea: We close in two minutes. I have already put my soup away.
Odile: [amused]Nobody has ever been harmed by late soup, Bea.
Odile: Now then, what have you lost? #to:reader
* [My umbrella.] -> umbrella
* [My train of thought.] -> thought
* [Last Tuesday.] -> tuesday

=== umbrella ===
~ lost = "umbrella"
Bea: [bored]We have eleven thousand umbrellas. They are all black.
Odile: Was it a big one, or a tiny one? #to:reader
* [Big enough for two.]
    Bea: [surprised]Not the huge one that sighs when it rains? #point:shelf
    Odile: [sympathetic]It has missed you terribly. #to:reader
* [It folds into a teaspoon.]
    Bea: [embarrassed]Ah. I may have been eating my soup with it.
    Odile: [skeptical]You said the soup was unusually dry.
- -> claim

=== thought ===
~ lost = "thought"
Odile: [thoughtful]Hmm. One did pull in at ten past six, with nobody aboard.
Bea: It was going round and round, so I put it up there. #point:shelf
Odile: Do you remember where it was heading? #to:reader
* [Somewhere brilliant.]
    Bea: [skeptical]They all say that. Most of them are about cheese.
    Odile: [amused]Some cheese is brilliant.
* [No idea.]
    Bea: [happy]Then it's certainly yours. It has no idea either. #to:reader
- -> claim

=== tuesday ===
~ lost = "Tuesday"
Bea: [worried]No, no, no. We don't take days. They never stack.
Odile: Then what is that, glowing behind the hats? #point:shelf
Bea: [embarrassed]It was such a nice one. It had a picnic in it.
* [I'd like it back, please.]
    Odile: Of course. It's a little creased around teatime. #to:reader
    -> claim
* [Keep it, Bea.]
    Bea: [surprised]For me? Nobody has ever given me a Tuesday. #to:reader
    Odile: [happy]Then you must have one of our Saturdays. We found it under a bench. #to:reader
    You walk home with the Saturday in your pocket. It is still warm.
    -> END

=== claim ===
Bea: There are three rules. First, you sign the book. Second, you promise to take care of it. #to:reader
Odile: And the third?
Bea: [sad]I'm sorry. I have lost the third.
* [Sign the book.]
    Odile: [happy]Perfect! One {lost}, returned to its owner. Goodbye! #to:reader
    Behind you the light goes out, and somebody unscrews a flask of soup.
* [Offer to help her look.]
    Bea: [surprised]You would do that? #to:reader
    Odile: [excited]Hooray! I'll put the kettle on.
    You find the third rule at dawn, inside a trombone. It says: stay for tea.
- -> END
