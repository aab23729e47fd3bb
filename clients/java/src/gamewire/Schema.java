package gamewire;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** The messages of one build of a game. It never changes, so any thread may use it. */
public final class Schema {
    private final long fingerprint;
    private final List<MessageType> types;
    private final Map<Long, MessageType> byId = new HashMap<>();
    private final long[] older; // the fingerprint of each earlier version, from 1

    /**
     * Is called by generated code.
     *
     * @throws IllegalArgumentException if two types share an id
     */
    public Schema(long fingerprint, MessageType... types) {
        this(fingerprint, new long[0], types);
    }

    /** Is called by generated code, with the fingerprint of each version before the newest. */
    public Schema(long fingerprint, long[] older, MessageType... types) {
        this.older = older.clone();
        this.fingerprint = fingerprint;
        this.types = List.of(types);
        for (MessageType type : types) {
            Arithmetic.require(byId.put(type.id(), type) == null, type.name() + " has the id of another type");
        }
    }

    /** Returns the highest N that the schema marks with since=N, or 1. */
    public int version() {
        return older.length + 1;
    }

    /** Returns a hash of all in the schema that matters on the wire. */
    public long fingerprint() {
        return fingerprint;
    }

    /** Returns the types of its messages. */
    public List<MessageType> types() {
        return types;
    }

    /** Returns the game's name, "#" and the fingerprint, as Go's Schema.Protocol does. */
    public String protocol(String game) {
        return game + "#" + HexFormat.of().toHexDigits(fingerprint);
    }

    /** Returns the protocol of each version, from 1 to the newest. */
    public List<String> protocols(String game) {
        var protocols = new ArrayList<String>();
        for (long earlier : older) protocols.add(game + "#" + HexFormat.of().toHexDigits(earlier));
        protocols.add(protocol(game));
        return protocols;
    }

    /** Returns the type with an id, or null. */
    public MessageType find(long id) {
        return byId.get(id);
    }
}
