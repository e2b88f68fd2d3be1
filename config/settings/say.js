// How `say` performs text.
import { LANGUAGE_TAG, boolean, choice, constant, group, list, map, number, share, string } from "./rows.js";

const word = string(1, 64);
const signs = list(word, 0, constant("MOST_SIGNS"));
const words = list(string(), 0, 4096);
const phrase = string(1, 128).otherwise("a phrase needs a word, and has 1 to 128 bytes");
const spacing = number(0.3, 60);
const lexemes = list(word, 0, 32).required().about("One is picked; list one twice to favour it.");
const direction = choice("RIGHT", "LEFT", "UP", "DOWN", "UPRIGHT", "UPLEFT", "DOWNRIGHT", "DOWNLEFT");

const move = (rows) =>
  group({
    ...rows,
    chance: share.default(1),
    lasts: spacing.about("Seconds before the next move of its channel; the channel's spacing if absent."),
  });

const channel = (seconds, perMinute) =>
  group({
    spacing: spacing.default(seconds).ifNull(1).about("The least seconds from one move to the next."),
    perMinute: number(0, 200)
      .default(perMinute)
      .ifNull(0)
      .about("A tenth of this, rounded, is the most moves in any six seconds."),
  });

const rule = group({
  on: choice("phrase", "stress", "focus", "emphasis", "clause", "list", "question", "exclamation").default("phrase"),
  priority: number(0, 10).default(5).about("The higher takes its room first."),
  rest: number(0, 600).about("The least seconds between two of its moves on a channel."),
  lull: number(0, 600).about("The least seconds from any other move on the channel."),
  negates: boolean.about("The rest of its clause is negated."),
  unlessNegated: boolean.about("It does not apply to a negated word."),
  eyeContact: boolean.about("No glance takes in its word."),
  emoji: signs,
  gesture: move({
    lexemes,
    amount: number(0, 2).default(1),
    hands: choice("own", "one", "any").default("own"),
    depicts: boolean.about("It plays only on a word that carries the point, and seldom."),
  }),
  head: move({ lexemes, amount: share.default(0.5) }),
  face: move({
    lexemes,
    amount: share.default(0.5),
    overEmotion: boolean.about("It plays even where the line has an emotion."),
  }),
  gaze: move({ directions: list(direction, 0, 32).required(), angle: number(0, 45).default(15) }),
});

const language = group({
  unstressed: words,
  joiners: words,
  phrases: map(list(phrase, 0, constant("MOST_PHRASES"))).about("For each rule, the phrases that set it off."),
});

export default {
  say: group({
    enabled: boolean.default(true).ifNull(false).about("If false, text is only spoken."),
    liveliness: number(0, 3)
      .default(1)
      .about("From a newsreader at 0.4 to a storyteller at 2: how often and how largely it moves."),
    earliest: number(0, 5).default(0.45).ifNull(0).about("Seconds into a line before which no stroke of a hand falls."),
    lateness: number(0, 2).default(0.6).ifNull(0).about("Seconds by which a stroke, but no beat, may follow its word."),
    depictionRest: number(0, 600).default(15).ifNull(0).about("The least seconds between two gestures that depict."),
    tags: boolean
      .default(true)
      .about("If false, [gesture:WAVE], <think> and HTML are text. Emotions' tags still work."),
    stageDirections: boolean.default(false).about("If true, *waves* and (sighs) are performed and not spoken."),
    channels: group({
      gesture: channel(1.1, 30),
      head: channel(1.1, 30),
      face: channel(1.5, 30),
      gaze: channel(4, 10),
    }),
    rules: map(rule, 256).about("By name."),
    emoji: map(signs).about("For each emotion, the emoji and emoticons that play it."),
    directions: map(list(phrase, 0, 64), 256)
      .keys(string(1, 128))
      .about("For each tag, without its brackets, the words that start a stage direction for it."),
    styles: map(word, 256).about("For each emotion, the entry of gestureStyles for gestures that are made in it."),
    languages: map(language, 64)
      .keys(string().matching(`^${LANGUAGE_TAG}$`).otherwise('this is not a language tag, such as "de" or "pt-BR"'))
      .about("By language tag."),
  }),
};
