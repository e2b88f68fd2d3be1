#include "server/net/connection.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_VIEWER_FILE_BYTES = 64 << 20, STATUS_UPGRADE_REQUIRED = 426 };

static const char SPEECH_PREFIX[] = "/speech/";

static const char VIEWER_POLICY[] =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
    "img-src 'self' data: blob:; media-src 'self' data: blob:; connect-src 'self' data: blob:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'self'";

/* The worker that decodes compressed avatars compiles code, so it is kept from everything else. */
static const char DECODERS_FILE[] = "decoders.js";
static const char DECODERS_POLICY[] =
    "Content-Security-Policy: default-src 'none'; script-src 'unsafe-eval'; frame-ancestors 'self'";

static const char PREFLIGHT_HEADERS[] = "Access-Control-Allow-Methods: GET, POST\r\nAccess-Control-Max-Age: 600\r\n"
                                        "Access-Control-Allow-Headers: Authorization, Content-Type, Accept\r\n";

static void reply_with_string(Connection *connection, const char *type, const char *string)
{
    reply_with(connection, HTTP_STATUS_OK, type, &(Text){.bytes = (char *)string, .length = strlen(string)}, "");
}

static bool has_memory(const Connection *connection, Refusal *refusal)
{
    Problem problem = {0};
    return runtime_has_memory(connection->server->runtime, &problem) ||
           refuse(refusal, HTTP_STATUS_SERVICE_UNAVAILABLE, "%s", problem.message);
}

static bool get_health(Connection *connection, Refusal *refusal)
{
    if (connection->server->stopping)
        return refuse(refusal, HTTP_STATUS_SERVICE_UNAVAILABLE, "the server is shutting down");
    if (!has_memory(connection, refusal))
        return false;
    reply_with_string(connection, "text/plain", "ok\n");
    return true;
}

static bool get_metrics(Connection *connection, Refusal *refusal)
{
    if (!guard_covers_every_scene(connection))
        return refuse(refusal, HTTP_STATUS_FORBIDDEN, "the metrics need a token for every scene");
    Server *server = connection->server;
    server->counts.connections = server->connections.count;
    server->counts.arriving_bytes = server->arriving_bytes;
    Text metrics = {0};
    runtime_metrics(server->runtime, &server->counts, &metrics);
    reply_with_string(connection, "text/plain; version=0.0.4", metrics.bytes);
    text_free(&metrics);
    return true;
}

bool connection_enter_scene(Connection *connection, Refusal *refusal)
{
    Runtime *runtime = connection->server->runtime;
    const HttpRequest *request = &connection->request;
    connection->live = live_scene_enter(runtime, request->scene, &refusal->problem);
    if (connection->live == NULL) {
        refusal->status = HTTP_STATUS_SERVICE_UNAVAILABLE;
        return false;
    }
    bool xml = connection->is_socket ? request->xml_feedback : request->answer == ANSWER_XML;
    connection->mailbox = mailbox_open(runtime, connection, xml);
    return true;
}

/* Any page can make a browser send a GET, so this creates no scene and no character. */
static bool get_query(Connection *connection, Refusal *refusal)
{
    HttpRequest *request = &connection->request;
    static const char *const PATHS[] = {[QUERY_CHARACTERS] = "/characters",
                                        [QUERY_SETTINGS] = "/config",
                                        [QUERY_PROMPT] = "/prompt",
                                        [QUERY_DOCUMENT] = "/scene",
                                        NULL};
    Query query = (Query)name_index(PATHS, request->path);
    const char *character = request->subscription.character;
    if (query != QUERY_CHARACTERS && character[0] == '\0')
        character = DEFAULT_NAME;
    if (!runtime_has_scene(connection->server->runtime, request->scene)) {
        Scene *empty = scene_create(connection->server->settings->engine, 0, true);
        Text answer = {0};
        query_answer(query, empty, character, &answer);
        scene_destroy(empty);
        reply_with_string(connection, query == QUERY_PROMPT ? "text/plain; charset=utf-8" : "application/json",
                          answer.bytes);
        text_free(&answer);
        return true;
    }
    request->answer = query == QUERY_PROMPT ? ANSWER_PLAIN : ANSWER_AS_IT_IS;
    if (!connection_enter_scene(connection, refusal))
        return false;
    live_scene_query(connection->live, connection->mailbox, query, character);
    return true;
}

static bool get_speech(Connection *connection, Refusal *refusal)
{
    char *epoch = connection->request.path + strlen(SPEECH_PREFIX), *slash = strchr(epoch, '/'), *extension = NULL;
    const Utterance *sound = NULL;
    if (slash != NULL) {
        *slash = '\0';
        uint64_t audio = strtoull(slash + 1, &extension, 10);
        Runtime *runtime = connection->server->runtime;
        bool is_theirs =
            guard_covers_every_scene(connection) || runtime_scene_has_epoch(runtime, connection->grant.scene, epoch);
        sound = is_theirs && strcmp(extension, ".wav") == 0 ? runtime_speech(runtime, epoch, audio) : NULL;
    }
    if (sound == NULL)
        return refuse(refusal, HTTP_STATUS_NOT_FOUND, "there is no such line, or its sound has expired");
    Text header = {0};
    wav_header(&header, sound->rate, sound->sample_count);
    reply_begin(connection, HTTP_STATUS_OK, "audio/wav", header.length + sound->sample_count * sizeof(int16_t), "");
    if (connection->request.method != METHOD_HEAD) {
        text_append(&connection->reply.bytes, header.bytes, header.length);
        connection->reply.sound = utterance_retain(sound);
    }
    utterance_release(sound);
    text_free(&header);
    return true;
}

static const char *content_type_of(const char *name)
{
    static const char *const TYPES[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".json", "application/json"},
        {".map", "application/json"},
        {".xml", "application/xml"},
        {".txt", "text/plain; charset=utf-8"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
        {".webp", "image/webp"},
        {".ico", "image/x-icon"},
    };
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (path_has_extension(name, TYPES[i][0]))
            return TYPES[i][1];
    return "application/octet-stream";
}

/* The origins that may use the server may also frame its viewer. */
static void reply_with_viewer_file(Connection *connection, const char *name, const Text *file)
{
    const NameList *origins = &connection->server->settings->allowed_origins;
    Text headers = {0};
    text_put(&headers, strcmp(name, DECODERS_FILE) == 0 ? DECODERS_POLICY : VIEWER_POLICY);
    for (size_t i = 0; i < origins->count; i++)
        if (strcmp(origins->items[i], "null") != 0)
            text_printf(&headers, " %s", origins->items[i]);
    text_put(&headers, "\r\nReferrer-Policy: no-referrer\r\n");
    reply_with(connection, HTTP_STATUS_OK, content_type_of(name), file, headers.bytes);
    text_free(&headers);
}

static bool get_viewer_file(Connection *connection, Refusal *refusal)
{
    if (!has_memory(connection, refusal))
        return false;
    const char *path = connection->request.path;
    bool is_page = strcmp(path, "/") == 0;
    const char *name = is_page ? "index.html" : path + (path[0] == '/');
    bool is_plain = name[0] != '.' && strchr(name, '/') == NULL;
    int descriptor = is_plain ? file_open_inside(connection->server->viewer_folder, name) : -1;
    if (descriptor < 0)
        return refuse(refusal, HTTP_STATUS_NOT_FOUND,
                      is_page ? "the viewer is missing: it is the folder \"web\" beside the program"
                              : "there is nothing here; the routes are / /bml /say /command /audio /characters "
                                "/config /prompt /scene /avatar /healthz /metrics /ws");
    Text file = {0};
    refusal->status = HTTP_STATUS_SERVICE_UNAVAILABLE;
    bool found = file_read_open(descriptor, MOST_VIEWER_FILE_BYTES, &file, &refusal->problem);
    close(descriptor);
    if (found)
        reply_with_viewer_file(connection, name, &file);
    text_free(&file);
    return found;
}

static bool get_socket(Connection *connection, Refusal *refusal)
{
    (void)connection;
    return refuse(refusal, STATUS_UPGRADE_REQUIRED, "/ws is a WebSocket");
}

static bool is_sound_upload(const HttpRequest *request)
{
    return strcmp(request->path, "/audio") == 0;
}

static bool admit_body(const Connection *connection, Refusal *refusal)
{
    char length[32];
    /* libwebsockets does not decode chunks, and would wait for a length that never comes. */
    if (lws_hdr_total_length(connection->wsi, WSI_TOKEN_HTTP_TRANSFER_ENCODING) > 0 ||
        lws_hdr_total_length(connection->wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH) == 0)
        return refuse(refusal, HTTP_STATUS_LENGTH_REQUIRED, "the body needs a Content-Length, and cannot be chunked");
    if (request_header(connection->wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH, length, sizeof length) == NULL ||
        length[strspn(length, "0123456789 ")] != '\0')
        return refuse(refusal, HTTP_STATUS_BAD_REQUEST, "the Content-Length is not a number");
    int limit = connection->server->settings->limits.message_bytes;
    bool is_avatar = connection->request.form == INPUT_AVATAR;
    if (is_avatar && !avatar_admit(connection, strtod(length, NULL), refusal))
        return false;
    if (!is_avatar && strtod(length, NULL) > limit)
        return refuse(refusal, HTTP_STATUS_REQ_ENTITY_TOO_LARGE,
                      "the body is over %d bytes (server.limits.messageBytes)", limit);
    int sound_limit = connection->server->settings->limits.upload_bytes;
    if (is_sound_upload(&connection->request) && (sound_limit == 0 || strtod(length, NULL) > sound_limit))
        return refuse(refusal, HTTP_STATUS_REQ_ENTITY_TOO_LARGE,
                      "the file is larger than all uploads may be (server.limits.uploadBytes)");
    return true;
}

static bool post_input(Connection *connection, Refusal *refusal)
{
    static const char CONTINUE[] = "HTTP/1.1 100 Continue\r\n\r\n";
    if (!admit_body(connection, refusal))
        return false;
    if (connection->request.form == INPUT_AVATAR || is_sound_upload(&connection->request))
        upload_queue_join(connection);
    if (lws_hdr_total_length(connection->wsi, WSI_TOKEN_HTTP_EXPECT) > 0)
        connection_write_now(connection, CONTINUE, strlen(CONTINUE));
    connection->wants_body = true;
    connection->message_began = clock_now();
    return true;
}

static void keep_upload(Connection *connection)
{
    Refusal refusal = {.status = HTTP_STATUS_SERVICE_UNAVAILABLE};
    UploadName name;
    Text answer = {0};
    if (connection_enter_scene(connection, &refusal) &&
        live_scene_keep_sound(connection->live, &connection->input, &name, &refusal.problem)) {
        text_printf(&answer, "{\"audio\":\"%s\"}\n", name.text);
        reply_with(connection, HTTP_STATUS_OK, "application/json", &answer, "");
    } else {
        reply_refusal(connection, &refusal, "");
    }
    text_free(&answer);
}

void route_submit(Connection *connection)
{
    const HttpRequest *request = &connection->request;
    RawInput input = {text_string(&connection->input), connection->input.length, request->subscription.character,
                      request->known_utf8};
    Refusal refusal = {.status = HTTP_STATUS_SERVICE_UNAVAILABLE};
    if (is_sound_upload(request))
        keep_upload(connection);
    else if (connection_enter_scene(connection, &refusal) &&
             live_scene_has_room(connection->live, &input, &refusal.problem))
        live_scene_submit(connection->live, connection->mailbox, input_buffer_take(connection), &input, request->form);
    else
        reply_refusal(connection, &refusal, "");
    input_buffer_clear(connection);
}

typedef struct {
    const char *path; /* one that ends in a slash takes all beneath it */
    Method method;
    bool needs_token;
    bool (*answer)(Connection *connection, Refusal *refusal);
} Route;

static const Route ROUTES[] = {
    {"/bml", METHOD_POST, true, post_input},       {"/say", METHOD_POST, true, post_input},
    {"/command", METHOD_POST, true, post_input},   {"/characters", METHOD_GET, true, get_query},
    {"/metrics", METHOD_GET, true, get_metrics},   {"/healthz", METHOD_GET, false, get_health},
    {SPEECH_PREFIX, METHOD_GET, true, get_speech}, {"/ws", METHOD_GET, true, get_socket},
    {"/audio", METHOD_POST, true, post_input},     {"/config", METHOD_GET, true, get_query},
    {"/avatar", METHOD_POST, true, post_input},    {AVATARS_PREFIX, METHOD_GET, true, avatar_get},
    {"/prompt", METHOD_GET, true, get_query},      {"/scene", METHOD_GET, true, get_query},
    {"/scene", METHOD_POST, true, post_input},
};

/* Of two with one path, that which takes the method. */
static const Route *find_route(const char *path, Method method)
{
    static const Route VIEWER = {"/", METHOD_GET, false, get_viewer_file};
    const Route *found = &VIEWER;
    for (size_t i = 0; i < COUNT_OF(ROUTES); i++) {
        size_t length = strlen(ROUTES[i].path);
        if (strncmp(path, ROUTES[i].path, length) == 0 && (path[length] == '\0' || path[length - 1] == '/') &&
            (found == &VIEWER || ROUTES[i].method == method))
            found = &ROUTES[i];
    }
    return found;
}

/* A POST drives its scene. Those who check on the server are answered however busy it is. */
static bool may_take(Connection *connection, const Route *route, Refusal *refusal)
{
    if (route->needs_token && !guard_has_token(connection, route->method == METHOD_POST, refusal))
        return false;
    return route->answer == get_health || route->answer == get_metrics ||
           limits_admit_request(connection, route->needs_token ? connection->request.scene : "", refusal);
}

void route_request(Connection *connection)
{
    Refusal refusal = {0};
    if (!guard_admits(connection, &refusal)) {
        reply_refusal(connection, &refusal, "");
        return;
    }
    Method method = connection->request.method == METHOD_HEAD ? METHOD_GET : connection->request.method;
    const Route *route = find_route(connection->request.path, method);
    if (method == METHOD_OPTIONS) {
        reply_begin(connection, HTTP_STATUS_NO_CONTENT, NULL, 0, PREFLIGHT_HEADERS);
    } else if (method != route->method) {
        bool posts = route->method == METHOD_POST;
        refuse(&refusal, HTTP_STATUS_METHOD_NOT_ALLOWED,
               posts ? "this route takes a POST" : "this route takes a GET; post to /bml, /say or /command");
        reply_refusal(connection, &refusal, posts ? "Allow: POST\r\n" : "Allow: GET, HEAD\r\n");
    } else if (!may_take(connection, route, &refusal) || !route->answer(connection, &refusal)) {
        reply_refusal(connection, &refusal, "");
    }
}
