// Translates the first program of a deko3d module:  translate IN.dksh OUT.spv

#include <heaviside.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The words of a module's header, and of a program's record.
enum { CONTROL_BYTES = 2, CODE_BYTES, TABLE_OFFSET, PROGRAM_COUNT, HEADER_WORDS };
enum { TYPE, ENTRY, CONSTANTS = 3, CONSTANT_BYTES, STATE = 6, RECORD_WORDS = 16 };

typedef struct {
    const uint8_t *data;
    size_t length;
} Bytes;

typedef struct {
    Bytes code[2];  // By HEAVISIDE_PART_.
    Bytes constants;
} Program;

// As much of the range as exists.
static Bytes slice(Bytes bytes, size_t start, size_t length) {
    if (start > bytes.length) start = bytes.length;
    if (length > bytes.length - start) length = bytes.length - start;
    return (Bytes){bytes.data + start, length};
}

static uint32_t word(Bytes bytes, size_t index) {
    uint32_t value = 0;
    Bytes place = slice(bytes, 4 * index, 4);
    while (place.length > 0) value = value << 8 | place.data[--place.length];
    return value;
}

static const uint8_t *read_code(void *user, uint32_t part, uint32_t offset, size_t *length) {
    Bytes rest = slice(((const Program *)user)->code[part], offset, SIZE_MAX);
    *length = rest.length;
    return rest.data;
}

// Only buffer 1, with the compiler's own constants, is known before a draw.
static bool read_constant(void *user, uint32_t buffer, uint32_t offset, uint32_t *value) {
    Bytes place = slice(((const Program *)user)->constants, offset, 4);
    *value = word(place, 0);
    return buffer == 1 && place.length == 4;
}

static void turn_on(HeavisideEnvironment *guest, uint32_t which, bool is_on) {
    guest->switches |= (uint64_t)is_on << which;
}

// A vertex stage may have two programs, whose headers say which is vertex A.
static void add_vertex_a(Program *program, HeavisideEnvironment *guest) {
    HeavisideProgramHeader header = {.size = sizeof header};
    Bytes first = program->code[HEAVISIDE_PART_MAIN];
    uint32_t first_address = guest->code_addresses[HEAVISIDE_PART_MAIN];
    turn_on(guest, HEAVISIDE_SWITCH_VERTEX_A, true);
    if (heaviside_program_header(first.data, first.length, &header) == HEAVISIDE_STATUS_OK &&
        header.part == HEAVISIDE_PART_VERTEX_A) {
        program->code[HEAVISIDE_PART_MAIN] = program->code[HEAVISIDE_PART_VERTEX_A];
        program->code[HEAVISIDE_PART_VERTEX_A] = first;
        guest->code_addresses[HEAVISIDE_PART_MAIN] = guest->code_addresses[HEAVISIDE_PART_VERTEX_A];
        guest->code_addresses[HEAVISIDE_PART_VERTEX_A] = first_address;
    }
}

// Describes the first program. Returns its stage, or HEAVISIDE_UNKNOWN if the file is no module.
static uint32_t describe(Bytes file, Program *program, HeavisideEnvironment *guest) {
    static const uint32_t stages[] = {
        HEAVISIDE_STAGE_VERTEX,       HEAVISIDE_STAGE_FRAGMENT,  HEAVISIDE_STAGE_GEOMETRY,
        HEAVISIDE_STAGE_TESS_CONTROL, HEAVISIDE_STAGE_TESS_EVAL, HEAVISIDE_STAGE_COMPUTE,
    };
    Bytes section = slice(file, word(file, CONTROL_BYTES), word(file, CODE_BYTES));
    Bytes record = slice(file, word(file, TABLE_OFFSET), 4 * RECORD_WORDS);
    if (file.length < 4 * HEADER_WORDS || memcmp(file.data, "DKSH", 4) != 0 ||
        word(file, PROGRAM_COUNT) == 0 || section.length != word(file, CODE_BYTES) ||
        record.length != 4 * RECORD_WORDS || word(record, TYPE) >= sizeof stages / sizeof *stages) {
        return HEAVISIDE_UNKNOWN;
    }
    uint32_t stage = stages[word(record, TYPE)], state = word(record, STATE);
    program->code[HEAVISIDE_PART_MAIN] = slice(section, word(record, ENTRY), SIZE_MAX);
    program->code[HEAVISIDE_PART_VERTEX_A] = slice(section, state, SIZE_MAX);
    program->constants = slice(section, word(record, CONSTANTS), word(record, CONSTANT_BYTES));

    guest->user = program;
    guest->code = read_code;
    guest->constant = read_constant;
    guest->driver = HEAVISIDE_DRIVER_DEKO3D;
    guest->code_addresses[HEAVISIDE_PART_MAIN] = word(record, ENTRY);
    guest->code_addresses[HEAVISIDE_PART_VERTEX_A] = state;
    switch (stage) {
    case HEAVISIDE_STAGE_VERTEX:
        if (word(record, STATE + 1) != 0) add_vertex_a(program, guest);
        break;
    case HEAVISIDE_STAGE_TESS_EVAL:
        guest->tess_domain = state & 3;
        guest->tess_spacing = state >> 4 & 3;
        turn_on(guest, HEAVISIDE_SWITCH_TESS_CLOCKWISE, (state >> 8 & 3) == 3);
        break;
    case HEAVISIDE_STAGE_FRAGMENT:
        turn_on(guest, HEAVISIDE_SWITCH_EARLY_DEPTH_TEST, (state & 0xff00) != 0);
        break;
    case HEAVISIDE_STAGE_COMPUTE:
        for (size_t axis = 0; axis < 3; axis++) {
            guest->workgroup_size[axis] = word(record, STATE + axis);
        }
        guest->shared_memory_bytes = word(record, STATE + 3);
        guest->local_memory_bytes = word(record, STATE + 4) + word(record, STATE + 5);
        break;
    }
    return stage;
}

static bool succeeded(HeavisideStatus status) {
    if (status != HEAVISIDE_STATUS_OK) fprintf(stderr, "%s\n", heaviside_last_error());
    return status == HEAVISIDE_STATUS_OK;
}

static bool print_constant_buffers(const HeavisideShader *shader) {
    HeavisideReflection reflection = {.size = sizeof reflection};
    if (!succeeded(heaviside_shader_reflection(shader, &reflection))) return false;
    for (uint32_t index = 0; index < reflection.constant_buffer_count; index++) {
        HeavisideConstantBuffer buffer = {.size = sizeof buffer};
        if (!succeeded(heaviside_shader_constant_buffer(shader, index, &buffer))) return false;
        printf("c[%" PRIu32 "]: %" PRIu32 " bytes at binding %" PRIu32 "\n", buffer.index,
               buffer.bytes, buffer.binding.binding);
    }
    return true;
}

static bool save(const HeavisideShader *shader, const char *path) {
    const uint32_t *words;
    size_t count;
    if (!succeeded(heaviside_shader_spirv(shader, &words, &count))) return false;
    FILE *file = fopen(path, "wb");
    bool saved = file && fwrite(words, sizeof *words, count, file) == count;
    if (file && fclose(file) != 0) saved = false;
    if (!saved) perror(path);
    return saved;
}

static bool translate(Bytes file, const char *path) {
    HeavisideProfile profile = {.size = sizeof profile};
    HeavisideOptions options = {.size = sizeof options};
    HeavisideEnvironment guest = {.size = sizeof guest};
    if (!succeeded(heaviside_profile_desktop(&profile)) ||
        !succeeded(heaviside_options_init(&options)) ||
        !succeeded(heaviside_environment_init(&guest))) {
        return false;
    }
    Program program;
    uint32_t stage = describe(file, &program, &guest);
    if (stage == HEAVISIDE_UNKNOWN) {
        fputs("not a whole .dksh module\n", stderr);
        return false;
    }
    HeavisideTranslator *translator = NULL;
    HeavisideShader *shader = NULL;
    bool done = succeeded(heaviside_translator_new(&profile, &options, &translator)) &&
                succeeded(heaviside_translate(translator, stage, &guest, &shader)) &&
                print_constant_buffers(shader) && save(shader, path);
    heaviside_shader_free(shader);
    heaviside_translator_free(translator);
    return done;
}

// The caller frees the result.
static uint8_t *load(const char *path, size_t *length) {
    FILE *file = fopen(path, "rb");
    long end = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    uint8_t *data = end >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)end + 1) : NULL;
    if (data) {
        *length = fread(data, 1, (size_t)end, file);
    } else {
        perror(path);
    }
    if (file) fclose(file);
    return data;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: translate IN.dksh OUT.spv\n", stderr);
        return 2;
    }
    size_t length = 0;
    uint8_t *data = load(argv[1], &length);
    bool done = data && translate((Bytes){data, length}, argv[2]);
    free(data);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
