// Voices beside the built-in ones, and how those say a name.
import { choice, constant, either, group, integer, language, list, map, name, number, string } from "./rows.js";

const COMMON = {
  language: language.about("The language that it speaks, where the line and the character name none."),
  timeout: number(0.1, 3600).about("Seconds that it may take, instead of server.voiceTimeout."),
  sampleRate: integer(constant("LOWEST_SAMPLE_RATE"), constant("HIGHEST_SAMPLE_RATE")).about(
    "Of output that is bare 16-bit little-endian mono.",
  ),
};

const command = group({
  command: list(string(), 1, 256)
    .required()
    .otherwise("expected an array of the program and up to 255 arguments, since no shell reads it")
    .about("The program and its arguments. It reads a line on stdin and writes sound to stdout."),
  ...COMMON,
});

const service = group({
  url: string().matching("^https?://").required().otherwise("it must start with http:// or https://"),
  model: string().required(),
  voice: string().required(),
  instructions: string(),
  format: choice("wav", "flac", "mp3", "opus", "pcm").default("wav"),
  speed: number(0.25, 4).default(1),
  keyVariable: string()
    .matching("^[A-Za-z0-9_]+$")
    .otherwise("it is the name of an environment variable, not the key itself")
    .about("The environment variable that holds the key."),
  ...COMMON,
});

const voice = either(
  command.whole().about("A command."),
  service.whole().about("An OpenAI-compatible speech service."),
);

export default {
  voices: map(voice.otherwise('a voice needs a "command" or a "url"'))
    .keys(name())
    .default({})
    .about("Voices by name, beside the built-in ones. Only the config file can define them."),
  pronunciations: map(name(200), 2000)
    .keys(name(200))
    .default({})
    .about("What the built-in voices say for a word or phrase, spelt as it sounds."),
};
