/* Every command, from which both the parser and the help are made. */
#include "server/commands/commands.h"

#include "server/offline/offline.h"

#define TAKES(flag) (1ULL << FLAG_##flag)

#define ABOUT_INPUTS                                                                                                   \
    "An INPUT is FILE, or FILE@SECONDS if it arrives later than 0; - is stdin.\n"                                      \
    "A file holds BML, JSON commands one a line, or a recording.\n"

const CliCommand COMMANDS[] = {
    {"serve", "", "Run the server and its viewer",
     "It prints its URL once it listens, reloads its config on SIGHUP, and stops cleanly on Ctrl-C or SIGTERM.\n"
     "If GESTUS_TOKEN is set, clients must send it, or what `gestus token` signs with it, as a Bearer token or as "
     "?token=.\n\n"
     "Example: gestus serve --audio --record talk.jsonl\n",
     TAKES(HOST) | TAKES(PORT) | TAKES(AUDIO) | TAKES(MICROPHONE) | TAKES(VMC) | TAKES(RECORD) | TAKES(SEED) |
         TAKES(CONFIG) | TAKES(AVATAR),
     command_serve},
    {"send", " FILE...", "Send BML or commands to a server, and print the feedback",
     "A file holds BML, or JSON commands one a line; - is stdin. GESTUS_TOKEN is sent if it is set.\n"
     "Exits 1 if anything is refused or the server cannot be reached.\n\n"
     "Example: gestus send hello.xml --wait\n",
     TAKES(URL) | TAKES(WAIT) | TAKES(SCENE) | TAKES(CHARACTER), command_send},
    {"say", " TEXT", "Have a character speak plain text, with gesture and expression",
     "A TEXT of - is read from stdin. GESTUS_TOKEN is sent if it is set.\n"
     "Exits 1 if it is refused or the server cannot be reached.\n\n"
     "Example: gestus say \"Good morning!\"\n",
     TAKES(URL) | TAKES(WAIT) | TAKES(SCENE) | TAKES(CHARACTER) | TAKES(BML) | TAKES(DRY_RUN) | TAKES(CONFIG),
     command_say},
    {"token", "", "Print a signed token for one scene, which expires",
     "It is signed with GESTUS_TOKEN, the server's secret. A --scene of '*' means every scene.\n\n"
     "Example: gestus token --scene lobby --watch --seconds 600\n",
     TAKES(SCENE) | TAKES(WATCH) | TAKES(LIFETIME), command_token},
    {"voices", " [get [NAME...]]", "List the voices at hand, or download Piper voices",
     "A NAME is one of Piper's, such as en_US-john-medium; with none, it gets the default voice, and with a language,\n"
     "such as de, it lists the names. Voices lie in ~/.cache/gestus/voices, or in the folder that GESTUS_VOICES "
     "names.\n\n"
     "Example: gestus voices get en_US-john-medium\n",
     TAKES(CONFIG), command_voices},
    {"check", " FILE...", "Print what is wrong with files, as file:line: message",
     "Each file is played by itself, with no server; a .json file that is no command is checked as config.\n"
     "For an avatar (.vrm, .glb, or a map that names one), it lists what could not be mapped.\n"
     "Exits 0 if all of them play, with or without warnings, and 1 if any is refused.\n\n"
     "Example: gestus check blocks/*.xml settings.json\n",
     TAKES(CONFIG), command_check},
    {"plan", " INPUT...", "Print the solved schedule as a Gantt chart",
     ABOUT_INPUTS "The inputs form one conversation. Exits 1 if any is refused.\n\n"
                  "Example: gestus plan hello.xml reply.xml@2\n",
     TAKES(JSON) | TAKES(SCENE) | TAKES(SEED) | TAKES(CONFIG), command_plan},
    {"render", " INPUT...", "Run the engine offline, and write its frames, feedback and sound",
     ABOUT_INPUTS "Equal inputs and seed give equal bytes. Exits 1 if any input is refused.\n\n"
                  "Example: gestus render hello.xml stop.jsonl@1.5 --out take.jsonl --wav take.wav\n",
     TAKES(OUT) | TAKES(WAV) | TAKES(FPS) | TAKES(SECONDS) | TAKES(FACE) | TAKES(OVERLAY) | TAKES(STILL) |
         TAKES(STRICT) | TAKES(SCENE) | TAKES(SEED) | TAKES(CONFIG) | TAKES(AVATAR) | TAKES(CHARACTER),
     command_render},
    {"bake", " PATH...", "Turn a game's script, or a folder of blocks or lines, into clips for its engine",
     "A table is a .csv, .tsv or .json file with ids and texts, as Yarn Spinner, Ink, Unity, Unreal and Godot write.\n"
     "Each of its lines, and each block, sound file or text file, gives NAME.glb, NAME.wav and NAME.json.\n"
     "A sound's transcript is NAME.txt beside it, and its timings NAME.json.\n"
     "What is broken is named, the rest is written, and the exit status is 1. A second run bakes what has changed.\n\n"
     "Example: gestus bake lines.csv --audio voices --avatar ada.glb --out clips\n",
     TAKES(OUT_FOLDER) | TAKES(AUDIO_FOLDER) | TAKES(ID_COLUMN) | TAKES(TEXT_COLUMN) | TAKES(SPEAKER_COLUMN) |
         TAKES(FORMAT) | TAKES(HUMANOID) | TAKES(JOBS) | TAKES(FORCE) | TAKES(FPS) | TAKES(FACE) | TAKES(STILL) |
         TAKES(STRICT) | TAKES(SEED) | TAKES(CONFIG) | TAKES(AVATAR),
     command_bake},
    {"film", " INPUT...", "Make a frame-exact MP4 with sound, and a CSV of words and sync points by frame",
     ABOUT_INPUTS "It needs Chromium and FFmpeg: on PATH, or named by CHROMIUM and FFMPEG.\n\n"
                  "Example: gestus film hello.xml --out hello.mp4 --camera face\n",
     TAKES(OUT_FILM) | TAKES(CSV) | TAKES(SIZE) | TAKES(CAMERA) | TAKES(BACKGROUND) | TAKES(FILM_FPS) | TAKES(FROM) |
         TAKES(SECONDS) | TAKES(STILL) | TAKES(STRICT) | TAKES(SCENE) | TAKES(SEED) | TAKES(CONFIG) | TAKES(AVATAR) |
         TAKES(CHARACTER),
     command_film},
    {0},
};
