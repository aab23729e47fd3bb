package gamewire;

/** A generated class that can be replicated, as one integer code for each of its type's fields, and after a list's its items. */
public interface Entity {
    /** Returns the entity's type. The class has it too, as WIRE_ENTITY. */
    EntityType wireEntity();

    /** Stores the entity's codes from index at, and returns the index after the last. Numbers out of range clamp. */
    int getCodes(long[] codes, int at);

    /** Sets the entity from the codes at index at, and returns the index after the last. Any code gives a valid value. */
    int setCodes(long[] codes, int at);
}
