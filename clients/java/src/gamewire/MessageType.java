package gamewire;

import java.util.function.Supplier;

/**
 * Describes one kind of message. It never changes, so any thread may use it.
 *
 * @param id its number on the wire, unique in its schema
 * @param maxBytes the most that encoding it writes
 * @param reply the type of its reply, or null unless it is a request
 * @param layout a hash of all that gives it its meaning, except id
 * @param factory makes a new message of this type
 * @param since the first version of the schema that has it, or zero if all do
 */
public record MessageType(String name, long id, int channel, Direction direction, int maxBytes, MessageType reply,
        long layout, Supplier<Message> factory, int since) {
    /** Describes a message that every version has. */
    public MessageType(String name, long id, int channel, Direction direction, int maxBytes, MessageType reply,
            long layout, Supplier<Message> factory) {
        this(name, id, channel, direction, maxBytes, reply, layout, factory, 0);
    }

    /** Who may send a message. */
    public enum Direction { BOTH, TO_SERVER, TO_CLIENT }
}
