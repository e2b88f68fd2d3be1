#include "server/net/connection.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { ARGUMENT_SIZE = 1024, HEADER_SIZE = 1024 };

static const char *const FRAME_FORMATS[] = {"json", "binary", "none", NULL};
static const char *const FEEDBACK_FORMATS[] = {"json", "xml", NULL};
static const char *const NO_AND_YES[] = {"0", "1", "false", "true", NULL};

bool refuse(Refusal *refusal, int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal->problem.message, sizeof refusal->problem.message, format, arguments);
    va_end(arguments);
    refusal->status = status;
    return false;
}

const char *request_header(struct lws *wsi, enum lws_token_indexes header, char *buffer, size_t size)
{
    buffer[0] = '\0';
    return lws_hdr_copy(wsi, buffer, (int)size, header) >= 0 ? buffer : NULL;
}

/* One that is too long for the buffer is cut short, not passed over: a long name must not mean the default. */
const char *request_argument(struct lws *wsi, const char *name, char *buffer, size_t size)
{
    size_t total = (size_t)lws_hdr_total_length(wsi, WSI_TOKEN_HTTP_URI_ARGS) + 2, length = strlen(name);
    char *pair = memory_zeroed(total, 1);
    const char *value = NULL;
    for (int i = 0; value == NULL && lws_hdr_copy_fragment(wsi, pair, (int)total, WSI_TOKEN_HTTP_URI_ARGS, i) >= 0;
         i++) {
        if (strncmp(pair, name, length) == 0 && (pair[length] == '=' || pair[length] == '\0')) {
            snprintf(buffer, size, "%s", pair + length + (pair[length] == '='));
            value = buffer;
        }
    }
    free(pair);
    return value;
}

/* The arguments that we know, as a JSON object, whose readers give good errors. An empty one counts as absent. */
static cJSON *known_arguments(struct lws *wsi)
{
    static const char *const NAMES[] = {"scene", "character", "frames", "fps", "face", "feedback", "wait", "overlay"};
    cJSON *arguments = cJSON_CreateObject();
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        char value[ARGUMENT_SIZE];
        if (request_argument(wsi, NAMES[i], value, sizeof value) == NULL || value[0] == '\0')
            continue;
        if (strcmp(NAMES[i], "fps") == 0 && value[strspn(value, "0123456789")] == '\0')
            cJSON_AddNumberToObject(arguments, NAMES[i], strtod(value, NULL));
        else if (strcmp(NAMES[i], "face") == 0 && strcmp(value, "arkit visemes") == 0) /* A + in a query is a space. */
            cJSON_AddStringToObject(arguments, NAMES[i], FACE_SET_NAMES[FACE_SET_ARKIT_VISEMES]);
        else
            cJSON_AddStringToObject(arguments, NAMES[i], value);
    }
    return arguments;
}

static void read_name(const JsonAt *query, const char *key, const char *otherwise, char *name)
{
    const char *value = NULL;
    json_string(query, key, &value);
    bool valid = value != NULL && parse_name_is_valid(value, key, query->problem);
    snprintf(name, NAME_SIZE, "%s", valid ? value : otherwise);
}

static bool read_query(struct lws *wsi, HttpRequest *request, Problem *problem)
{
    cJSON *arguments = known_arguments(wsi);
    JsonAt query = json_root(arguments, problem);
    int frames = FRAMES_JSON, face = FACE_SET_ARKIT, xml = 0, wait = 0, overlay = 0;
    read_name(&query, "scene", DEFAULT_NAME, request->scene);
    read_name(&query, "character", "", request->subscription.character);
    json_choice(&query, "frames", FRAME_FORMATS, &frames);
    json_choice(&query, "face", FACE_SET_NAMES, &face);
    json_choice(&query, "feedback", FEEDBACK_FORMATS, &xml);
    json_choice(&query, "wait", NO_AND_YES, &wait);
    json_choice(&query, "overlay", NO_AND_YES, &overlay);
    request->subscription.overlay = overlay % 2;
    request->subscription.fps = TICKS_PER_SECOND;
    json_int(&query, "fps", 1, TICKS_PER_SECOND, &request->subscription.fps);
    request->subscription.frames = frames;
    request->subscription.face = face;
    request->xml_feedback = xml;
    request->wait = wait % 2;
    cJSON_Delete(arguments);
    return !problem->found;
}

/* Of the types that we can give, the one with the highest q, and the first of those. */
static AnswerForm preferred_answer(char *accept, AnswerForm otherwise)
{
    static const struct {
        const char *type;
        AnswerForm form;
    } TYPES[] = {{"application/json", ANSWER_JSON},
                 {"application/x-ndjson", ANSWER_LINES},
                 {"application/xml", ANSWER_XML},
                 {"text/xml", ANSWER_XML}};
    AnswerForm best = otherwise;
    double best_quality = 0;
    char *rest = NULL;
    for (char *range = strtok_r(accept, ",", &rest); range != NULL; range = strtok_r(NULL, ",", &rest)) {
        const char *q = strstr(range, "q=");
        double quality = q != NULL ? strtod(q + 2, NULL) : 1;
        range += strspn(range, " \t");
        range[strcspn(range, "; \t")] = '\0';
        for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
            if (quality > best_quality && strcasecmp(range, TYPES[i].type) == 0) {
                best = TYPES[i].form;
                best_quality = quality;
            }
        }
    }
    return best;
}

void request_read_line(struct lws *wsi, HttpRequest *request)
{
    static const enum lws_token_indexes TOKENS[] = {WSI_TOKEN_GET_URI,     WSI_TOKEN_HEAD_URI, WSI_TOKEN_POST_URI,
                                                    WSI_TOKEN_OPTIONS_URI, WSI_TOKEN_PUT_URI,  WSI_TOKEN_PATCH_URI,
                                                    WSI_TOKEN_DELETE_URI};
    request->method = METHOD_OTHER;
    for (size_t i = 0; i < COUNT_OF(TOKENS); i++) {
        if (lws_hdr_total_length(wsi, TOKENS[i]) > 0) {
            request->method = i < METHOD_OTHER ? (Method)i : METHOD_OTHER;
            request_header(wsi, TOKENS[i], request->path, sizeof request->path);
        }
    }
}

bool request_read_options(Connection *connection, Refusal *refusal)
{
    struct lws *wsi = connection->wsi;
    HttpRequest *request = &connection->request;
    if (!read_query(wsi, request, &refusal->problem)) {
        refusal->status = HTTP_STATUS_BAD_REQUEST;
        return false;
    }
    char header[HEADER_SIZE];
    request_header(wsi, WSI_TOKEN_HTTP_ACCEPT, header, sizeof header);
    request->answer = preferred_answer(header, request->xml_feedback ? ANSWER_XML : ANSWER_JSON);
    request_header(wsi, WSI_TOKEN_HTTP_CONTENT_TYPE, header, sizeof header);
    request->known_utf8 = strcasestr(header, "utf-8") != NULL;
    if (strcmp(request->path, "/say") == 0)
        request->form = strcasestr(header, "json") != NULL ? INPUT_SAY_JSON : INPUT_SAY;
    if (strcmp(request->path, "/avatar") == 0)
        request->form = INPUT_AVATAR;
    return true;
}
