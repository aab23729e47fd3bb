package gamewire;

import java.util.List;
import java.util.function.Supplier;

/**
 * Describes one kind of entity. It never changes, so any thread may use it.
 *
 * @param factory makes a new entity of this type
 * @param fields its codes, in order
 * @param since the first version of the schema that has it, or zero if all do
 */
public record EntityType(String name, Supplier<Entity> factory, List<EntityField> fields, int since) {
    /** Is called by generated code. */
    public EntityType(String name, Supplier<Entity> factory, EntityField... fields) {
        this(name, factory, List.of(fields), 0);
    }

    /** Is called by generated code, for a kind that a version added. */
    public EntityType(String name, int since, Supplier<Entity> factory, EntityField... fields) {
        this(name, factory, List.of(fields), since);
    }
}
