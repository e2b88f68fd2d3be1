/* We load certificates ourselves: libwebsockets does not say what is wrong with one, and cannot be given a new one. */
#include "server/net/connection.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <string.h>

static int refuse_passphrase(char *buffer, int size, int writing, void *context)
{
    (void)writing, (void)context;
    memset(buffer, 0, (size_t)size);
    return -1;
}

static SSL_CTX *fail(SSL_CTX *context, const char *key, const char *path, Problem *problem)
{
    unsigned long error = ERR_peek_error();
    const char *reason = ERR_SYSTEM_ERROR(error) ? strerror(ERR_GET_REASON(error)) : ERR_reason_error_string(error);
    problem_set(problem, 0, "server.tls.%s: cannot use %s: %s", key, path, reason != NULL ? reason : "it is not PEM");
    ERR_clear_error();
    SSL_CTX_free(context);
    return NULL;
}

Certificate *certificate_read(const Settings *settings, Problem *problem)
{
    if (settings->certificate == NULL)
        return NULL;
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (context == NULL || SSL_CTX_use_certificate_chain_file(context, settings->certificate) != 1)
        return fail(context, "certificate", settings->certificate, problem);
    SSL_CTX_set_default_passwd_cb(context, refuse_passphrase);
    if (SSL_CTX_use_PrivateKey_file(context, settings->key, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return fail(context, "key", settings->key, problem);
    return context;
}

void certificate_free(Certificate *certificate)
{
    SSL_CTX_free(certificate);
}

/* For each connection, so that nothing of an earlier certificate is left, even if its key was of another type. */
static int present_certificate(SSL *connection, void *argument)
{
    Certificate *certificate = ((const Server *)argument)->certificate;
    STACK_OF(X509) *chain = NULL;
    SSL_CTX_get0_chain_certs(certificate, &chain);
    return SSL_use_cert_and_key(connection, SSL_CTX_get0_certificate(certificate), SSL_CTX_get0_privatekey(certificate),
                                chain, 1);
}

void tls_configure(Server *server, void *context)
{
    SSL_CTX_set_min_proto_version((SSL_CTX *)context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_cert_cb(context, present_certificate, server);
}
