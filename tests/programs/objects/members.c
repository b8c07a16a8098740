/* Structures in each kind of object. Each function is named for the members that it touches. */
#include <stdlib.h>

#define OWN_FRAME __attribute__((noinline, noclone))
enum { COUNT = 20000 };

struct particle {
    double x, y, z, vx, vy, vz;
    float mass;
    int id;
};

typedef struct node {
    long key;
    char name[40];
    struct node *next;
} node_t;

typedef struct {
    int count;
    double sum, squares;
} bin_t;

struct world {
    struct particle *particles;
    double *field;
    size_t count;
};

static volatile bin_t bins[COUNT];

static OWN_FRAME void *checked(size_t size)
{
    void *block = calloc(size, 1);
    if (!block)
        abort();
    return block;
}

static OWN_FRAME void x_vx_mass(volatile struct particle *particles)
{
    for (int i = 0; i < COUNT; i++)
        particles[i].x += particles[i].vx * particles[i].mass;
}

static OWN_FRAME void id(volatile struct particle *particles)
{
    for (int i = 0; i < COUNT; i++)
        particles[i].id = i;
}

static OWN_FRAME void key_next(volatile node_t *list)
{
    for (; list; list = list->next)
        list->key++;
}

static OWN_FRAME void sum(void)
{
    for (int i = 0; i < COUNT; i++)
        bins[i].sum += i;
}

/* Its array has the size and the stride of the particles, and is allocated beside them. */
static OWN_FRAME void no_structure(volatile double *field)
{
    for (int i = 0; i < COUNT; i++)
        field[7 * i] = i;
}

int main(void)
{
    struct world *world = checked(sizeof *world);
    node_t *list = NULL;
    world->count = COUNT;
    world->particles = checked(world->count * 56);
    world->field = checked(world->count * 56);
    for (int i = 0; i < COUNT; i++) {
        node_t *node = malloc(sizeof(node_t));
        node->next = list;
        list = node;
    }
    for (int pass = 0; pass < 5; pass++) {
        x_vx_mass(world->particles);
        id(world->particles);
        key_next(list);
        sum();
        no_structure(world->field);
    }
    return 0;
}
