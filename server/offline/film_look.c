#include "server/offline/film_look.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_SIDE = 16, LARGEST_SIDE = 4096, FARTHEST = 10000, WIDEST_VIEW = 150, COLOUR_DIGITS = 6 };

static const char *flag_or(const Arguments *arguments, Flag flag, const char *otherwise)
{
    return arguments->flags[flag] != NULL ? arguments->flags[flag] : otherwise;
}

/* Returns how many there are, or 0 if the text is anything else. */
static int read_numbers(const char *text, char separator, double *numbers, int most)
{
    for (int count = 0; count < most; count++) {
        char *end;
        numbers[count] = strtod(text, &end);
        if (end == text || !(fabs(numbers[count]) <= FARTHEST) || (*end != separator && *end != '\0'))
            return 0;
        if (*end == '\0')
            return count + 1;
        text = end + 1;
    }
    return 0;
}

static bool is_side(double pixels)
{
    return pixels >= SMALLEST_SIDE && pixels <= LARGEST_SIDE && fmod(pixels, 2) == 0;
}

static bool read_size(FilmLook *look, const Arguments *arguments)
{
    const char *text = flag_or(arguments, FLAG_SIZE, "1280x720");
    double sides[2];
    if (read_numbers(text, 'x', sides, 2) != 2 || !is_side(sides[0]) || !is_side(sides[1]))
        return usage_error(arguments, "--size takes WIDTHxHEIGHT, in even numbers from %d to %d, not \"%s\"",
                           SMALLEST_SIDE, LARGEST_SIDE, text);
    text_printf(&look->json, "\"width\":%g,\"height\":%g", sides[0], sides[1]);
    return true;
}

static bool read_shot(FilmLook *look, const char *text)
{
    static const char *const SHOTS[] = {"face", "upper", "full"};
    size_t length = strcspn(text, ":");
    double angle = 0;
    if (text[length] == ':' && read_numbers(text + length + 1, ',', &angle, 1) != 1)
        return false;
    for (size_t i = 0; i < COUNT_OF(SHOTS); i++) {
        if (strlen(SHOTS[i]) == length && strncmp(text, SHOTS[i], length) == 0) {
            text_printf(&look->json, ",\"camera\":{\"shot\":\"%s\",\"angle\":%.9g}", SHOTS[i], angle);
            return true;
        }
    }
    return false;
}

static bool read_place(FilmLook *look, const char *text)
{
    double n[7] = {0};
    int count = read_numbers(text, ',', n, 7);
    if (count < 6 || (n[0] == n[3] && n[1] == n[4] && n[2] == n[5]) || (count == 7 && (n[6] < 1 || n[6] > WIDEST_VIEW)))
        return false;
    text_printf(&look->json, ",\"camera\":{\"position\":[%.9g,%.9g,%.9g],\"target\":[%.9g,%.9g,%.9g]", n[0], n[1], n[2],
                n[3], n[4], n[5]);
    if (count == 7)
        text_printf(&look->json, ",\"fieldOfView\":%.9g", n[6]);
    text_put(&look->json, "}");
    text_printf(&look->camera_command, "{\"type\":\"target\",\"name\":\"camera\",\"position\":[%.9g,%.9g,%.9g]}", n[0],
                n[1], n[2]);
    return true;
}

static bool read_camera(FilmLook *look, const Arguments *arguments)
{
    const char *text = flag_or(arguments, FLAG_CAMERA, "upper");
    return read_shot(look, text) || read_place(look, text) ||
           usage_error(
               arguments,
               "--camera takes face, upper or full, with :DEGREES to go round; or X,Y,Z,X,Y,Z for its place and "
               "another that it looks at, with a field of view from 1 to %d after them; not \"%s\"",
               WIDEST_VIEW, text);
}

static bool read_background(FilmLook *look, const Arguments *arguments)
{
    const char *text = flag_or(arguments, FLAG_BACKGROUND, "studio"), *digits = text + (text[0] == '#');
    if (strcmp(text, "studio") == 0)
        return true;
    if (strlen(digits) != COLOUR_DIGITS || strspn(digits, "0123456789abcdefABCDEF") != COLOUR_DIGITS)
        return usage_error(arguments, "--background takes studio, or a colour as RRGGBB, not \"%s\"", text);
    text_printf(&look->json, ",\"background\":\"#%s\"", digits);
    return true;
}

bool film_look_read(FilmLook *look, const Arguments *arguments)
{
    text_put(&look->json, "{");
    if (!read_size(look, arguments) || !read_camera(look, arguments) || !read_background(look, arguments))
        return false;
    if (arguments->flags[FLAG_CHARACTER] != NULL) {
        text_put(&look->json, ",\"character\":");
        text_json_string(&look->json, arguments->flags[FLAG_CHARACTER]);
    }
    text_put(&look->json, "}");
    return true;
}

void film_look_free(FilmLook *look)
{
    text_free(&look->json);
    text_free(&look->camera_command);
}
