package gamewire;

/**
 * Describes one code of an entity, as replicate.Field does in Go.
 *
 * @param name such as "Position.x"
 * @param bits the width of its codes, from 1 to 64
 * @param isFloat whether a code is the bit pattern of a float
 * @param defaultCode the code that costs nothing when an entity first appears
 * @param isPrivate whether only the entity's owner gets it
 * @param meaning a text that changes when the same code comes to stand for another value
 * @param since the first version of the schema that has it, or zero if all do
 */
public record EntityField(String name, int bits, boolean isFloat, long defaultCode, boolean isPrivate, String meaning,
        int since) {
    /** Describes a code that every version has. */
    public EntityField(String name, int bits, boolean isFloat, long defaultCode, boolean isPrivate, String meaning) {
        this(name, bits, isFloat, defaultCode, isPrivate, meaning, 0);
    }
}
