// XML through Expat, into the same tree as JSON.
#include "base/error.h"
#include "base/json.h"
#include "prowl/import.h"

#include <expat.h>
#include <string.h>

enum { MOST_DEPTH = 256 };

typedef struct {
    cJSON *element, *children;
} OpenElement;

typedef struct {
    XML_Parser parser;
    cJSON *root;
    OpenElement open[MOST_DEPTH];
    int depth;
    int32_t values;
    ProwlWriter text; // since the last tag
    ProwlStatus status;
    const char *fault;
} Document;

static void stop(Document *document, ProwlStatus status, const char *fault) {
    document->status = status;
    document->fault = fault;
    XML_StopParser(document->parser, XML_FALSE);
}

static cJSON *add_element(Document *document) {
    if (document->depth == 0) return document->root = cJSON_CreateObject();
    OpenElement *parent = &document->open[document->depth - 1];
    if (!parent->children) parent->children = cJSON_AddArrayToObject(parent->element, "@children");
    cJSON *element = parent->children ? cJSON_CreateObject() : NULL;
    return cJSON_AddItemToArray(parent->children, element) ? element : NULL;
}

static void XMLCALL open_element(void *context, const char *tag, const char **attributes) {
    Document *document = (Document *)context;
    document->values += 2 + XML_GetSpecifiedAttributeCount(document->parser) / 2;
    if (document->depth == MOST_DEPTH || document->values > PROWL_MAX_JSON_VALUES) {
        stop(document, PROWL_BAD_DATA, "past the limit of 16,777,216 values, nested 256 deep");
        return;
    }
    cJSON *element = add_element(document);
    bool enough = element && cJSON_AddStringToObject(element, "@tag", tag);
    for (; enough && *attributes; attributes += 2) {
        enough = cJSON_AddStringToObject(element, attributes[0], attributes[1]) != NULL;
    }
    if (!enough) stop(document, PROWL_OUT_OF_MEMORY, NULL);
    document->open[document->depth++] = (OpenElement){element, NULL};
    document->text.size = 0;
}

static void XMLCALL add_text(void *context, const char *text, int size) {
    prowl_write_bytes(&((Document *)context)->text, text, (size_t)size);
}

// Only an element without children keeps its text.
static void XMLCALL close_element(void *context, const char *tag) {
    (void)tag;
    Document *document = (Document *)context;
    if (document->status != PROWL_OK) return;
    OpenElement closed = document->open[--document->depth];
    if (closed.children || document->text.size == 0) return;
    prowl_write_bytes(&document->text, "", 1);
    if (document->text.failed || !cJSON_AddStringToObject(closed.element, "@text", (const char *)document->text.data)) {
        stop(document, PROWL_OUT_OF_MEMORY, NULL);
    }
}

// Old maps name an outside DTD, which Expat does not read. Declarations inside the file could expand without bound.
static void XMLCALL check_doctype(void *context, const char *name, const char *system, const char *identifier,
                                  int has_declarations) {
    (void)name, (void)system, (void)identifier;
    if (has_declarations) stop((Document *)context, PROWL_BAD_DATA, "entities and other declarations are refused");
}

static void *allocate(size_t size) { return prowl_allocate(size, 1); }
static void *reallocate(void *memory, size_t size) { return prowl_reallocate(memory, size, 1); }

ProwlStatus prowl_xml_parse(const char *text, cJSON **root, ProwlError *error) {
    static const XML_Memory_Handling_Suite MEMORY = {allocate, reallocate, prowl_free};
    *root = NULL;
    Document document = {XML_ParserCreate_MM("UTF-8", &MEMORY, NULL)};
    if (!document.parser) return prowl_out_of_memory(error);
    XML_SetUserData(document.parser, &document);
    XML_SetElementHandler(document.parser, open_element, close_element);
    XML_SetCharacterDataHandler(document.parser, add_text);
    XML_SetStartDoctypeDeclHandler(document.parser, check_doctype);
    unsigned long line = 0;
    for (; *text && strchr(" \t\n", *text); text++) line += *text == '\n';
    if (XML_Parse(document.parser, text, (int)strlen(text), XML_TRUE) != XML_STATUS_OK && document.status == PROWL_OK) {
        enum XML_Error code = XML_GetErrorCode(document.parser);
        document.status = code == XML_ERROR_NO_MEMORY ? PROWL_OUT_OF_MEMORY : PROWL_BAD_DATA;
        document.fault = XML_ErrorString(code);
    }
    line += (unsigned long)XML_GetCurrentLineNumber(document.parser);
    XML_ParserFree(document.parser);
    prowl_free(document.text.data);
    if (document.status == PROWL_OK && !document.text.failed) {
        *root = document.root;
        return PROWL_OK;
    }
    cJSON_Delete(document.root);
    if (document.status != PROWL_BAD_DATA) return prowl_out_of_memory(error);
    return prowl_fail(error, PROWL_BAD_DATA, "line %lu: the XML cannot be read: %s", line, document.fault);
}
