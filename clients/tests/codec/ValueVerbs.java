import com.sun.management.ThreadMXBean;
import gamewire.BitReader;
import gamewire.BitWriter;
import gamewire.Blended;
import gamewire.Entity;
import gamewire.EntityField;
import gamewire.EntityType;
import gamewire.Message;
import gamewire.MessageType;
import gamewire.Rounded;
import gamewire.Schema;
import gamewire.Value;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.StringJoiner;

/** Verbs for one generated class, as in ValueVerbs.cs. */
final class ValueVerbs<T extends Value<T>> {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final BitWriter w = new BitWriter();
    private final BitReader r = new BitReader();
    private final long[] codes = new long[1 << 16];
    private final Class<?> type;
    private T value, baseline, target;
    private int version;

    ValueVerbs(Class<?> type) throws ReflectiveOperationException {
        this.type = type;
        if (!Value.class.isAssignableFrom(type)) return;
        value = create();
        baseline = create();
        target = create();
    }

    @SuppressWarnings("unchecked") // T stands for type
    private T create() throws ReflectiveOperationException {
        return (T) type.getConstructor().newInstance();
    }

    private Object constant(String name) throws ReflectiveOperationException {
        return type.getField(name).get(null);
    }

    String run(String verb, Words a) throws ReflectiveOperationException {
        w.reset();
        w.setVersion(version);
        switch (verb) {
            case "encode" -> value.encode(w);
            case "delta" -> value.encodeDelta(w, baseline);
            case "blend" -> blend(a.nextDouble()).encode(w);
            default -> {
                return runOther(verb, a);
            }
        }
        return w.failed() ? "failed" : Words.of(w.toByteArray());
    }

    private String runOther(String verb, Words a) throws ReflectiveOperationException {
        return switch (verb) {
            case "value" -> {
                T older = baseline;
                baseline = value;
                Mirror.load(type, value = older, a);
                yield Words.of(value.equal(baseline));
            }
            case "decode", "apply", "update" -> decode(verb, a.nextBytes());
            case "round" -> {
                target.copyFrom(value);
                ((Rounded) target).wireRound();
                yield Mirror.spell(target);
            }
            case "version" -> Words.of(version = a.nextInt());
            case "new" -> Mirror.spell(create());
            case "allocated" -> Words.of(allocated(a.nextInt() != 0 ? baseline : value));
            case "sizes" -> Words.of((int) constant("MAX_BYTES")) + " " + Words.of((int) constant("MAX_DELTA_BYTES"));
            case "message" -> describe(((Message) value).wireType().factory().get().wireType());
            case "entity" -> describe(((Entity) value).wireEntity().factory().get().wireEntity());
            case "codes" -> String.join(" ", Arrays.stream(codes, 1, ((Entity) value).getCodes(codes, 1)).mapToObj(Words::of).toList());
            case "setcodes" -> {
                for (int i = 1, count = a.nextInt(); i <= count; i++) codes[i] = a.nextLong();
                yield Words.of(((Entity) target).setCodes(codes, 1) - 1) + " " + Mirror.spell(target);
            }
            case "schema" -> {
                var schema = (Schema) constant("INSTANCE");
                var names = new StringJoiner(" ").add(schema.protocol(a.next()));
                schema.types().forEach(t -> names.add(t.name()));
                yield names.toString();
            }
            case "find" -> {
                MessageType found = ((Schema) constant("INSTANCE")).find(a.nextLong());
                yield found == null ? "" : found.name();
            }
            default -> throw new IllegalArgumentException(verb);
        };
    }

    @SuppressWarnings("unchecked") // an entity blends with its own type
    private T blend(double t) {
        ((Blended<T>) target).wireBlend(baseline, value, t);
        return target;
    }

    private String decode(String verb, byte[] input) throws ReflectiveOperationException {
        r.reset(input);
        r.setVersion(version);
        if (verb.equals("update")) target.copyFrom(baseline);
        if (verb.equals("decode")) target.decode(r);
        else target.decodeDelta(r, verb.equals("update") ? target : baseline);
        return r.failed() ? "failed" : Words.of(r.position()) + " " + Mirror.spell(target);
    }

    private static String describe(MessageType t) {
        return String.join(" ", t.name(), Words.of(t.id()), Words.of(t.channel()), Words.of(t.direction().ordinal()),
                Words.of(t.maxBytes()), t.reply() == null ? "none" : t.reply().name(), Words.of(t.layout()));
    }

    private static String describe(EntityType t) {
        var words = new StringJoiner(" ").add(t.name());
        t.fields().forEach(f -> describe(words, f));
        return words.toString();
    }

    private static void describe(StringJoiner words, EntityField f) {
        words.add(f.name()).add(Words.of(f.bits())).add(Words.of(f.isFloat())).add(Words.of(f.defaultCode())).add(Words.of(f.isPrivate()));
        words.add(Words.of(f.isLife())).add("=" + f.meaning());
        if (f.items() == null) return;
        words.add(Words.of(f.max())).add(Words.of(f.items().size()));
        f.items().forEach(item -> describe(words, item));
    }

    /** Returns the least of several rounds: the first warms up, and the JVM allocates when it compiles a method. */
    private long allocated(T other) {
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 5; round++) {
            long before = THREADS.getCurrentThreadAllocatedBytes();
            exercise(value);
            exercise(other);
            least = Math.min(least, THREADS.getCurrentThreadAllocatedBytes() - before);
        }
        return least;
    }

    private void exercise(T source) {
        w.reset();
        source.encode(w);
        source.encodeDelta(w, baseline);
        r.reset(w.buffer(), 0, w.byteCount());
        target.decode(r);
        target.decodeDelta(r, baseline);
        if (r.failed() || !target.equal(source)) throw new IllegalStateException("a value changed on the way: " + r.error());
        target.copyFrom(source);
        if (source instanceof Entity entity) entity.getCodes(codes, 0);
        if (target instanceof Entity entity) entity.setCodes(codes, 0);
    }
}
