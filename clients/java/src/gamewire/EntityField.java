package gamewire;

import java.util.List;

/**
 * Describes one code or one list of an entity, as replicate.Field does in Go.
 *
 * @param name such as "Position.x"
 * @param bits the width of its codes, from 1 to 64, or 0 for a list
 * @param isFloat whether a code is the bit pattern of a float
 * @param defaultCode the code that costs nothing when an entity first appears
 * @param isPrivate whether only the entity's owner gets it
 * @param meaning a text that changes when the same code comes to stand for another value
 * @param since the first version of the schema that has it, or zero if all do
 * @param max the most items, if it is a list
 * @param items the fields of each item if it is a list, or else null
 * @param isLife whether it tells the users of one id apart
 */
public record EntityField(String name, int bits, boolean isFloat, long defaultCode, boolean isPrivate, String meaning,
        int since, int max, List<EntityField> items, boolean isLife) {
    /** Describes a code. */
    public EntityField(String name, int bits, boolean isFloat, long defaultCode, boolean isPrivate, String meaning, int since) {
        this(name, bits, isFloat, defaultCode, isPrivate, meaning, since, 0, null, false);
    }

    /** Describes a code that every version has. */
    public EntityField(String name, int bits, boolean isFloat, long defaultCode, boolean isPrivate, String meaning) {
        this(name, bits, isFloat, defaultCode, isPrivate, meaning, 0);
    }

    /** Describes a list of up to max items. Its codes are their number, and then those of each item's fields. */
    public static EntityField ofList(String name, int max, boolean isPrivate, String meaning, int since, EntityField... items) {
        return new EntityField(name, 0, false, 0, isPrivate, meaning, since, max, List.of(items), false);
    }

    /** Describes a reference, which is a list of at most one item. */
    public static EntityField ofRef(String name, boolean isPrivate, String meaning, int since) {
        return ofList(name, 1, isPrivate, meaning, since,
                new EntityField("id", 64, false, 0, false, ""), new EntityField("life", 32, false, 0, false, ""));
    }

    /** Describes the last field of a kind that references can refer to. getCodes and setCodes leave it out. */
    public static EntityField ofLife(String name, int since) {
        return new EntityField(name, 32, false, 0, false, "", since, 0, null, true);
    }
}
