import static java.nio.charset.StandardCharsets.UTF_8;

import gamewire.Maybe;
import gamewire.ReusedList;
import gamewire.WireMap;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Turns words into a generated value and back, as Mirror.cs does. */
final class Mirror {
    private static final long YEAR_ONE = -62135596800L; // in Unix time
    private static final Map<Class<?>, List<Field>> FIELDS = new HashMap<>();
    private static final Map<Class<?>, Method> GETTERS = new HashMap<>(), SETTERS = new HashMap<>();
    private static final Map<Type, Object> KEYS = Map.of(Integer.class, 0, Long.class, 0L, String.class, "");

    private Mirror() {}

    private static List<Field> fieldsOf(Class<?> type) {
        return FIELDS.computeIfAbsent(type, t -> Arrays.stream(t.getDeclaredFields())
                .filter(f -> !Modifier.isStatic(f.getModifiers()) && Modifier.isPublic(f.getModifiers()))
                .map(Mirror::unchecked).toList());
    }

    /** Returns the fields that hold a value: of a union, only its case and that variant. It is asked again after each. */
    private static List<Field> held(Object value) throws ReflectiveOperationException {
        List<Field> all = fieldsOf(value.getClass());
        if (all.isEmpty() || all.get(0).getType().getDeclaringClass() != value.getClass()) return all;
        int which = ((Enum<?>) all.get(0).get(value)).ordinal();
        return which == 0 ? all.subList(0, 1) : List.of(all.get(0), all.get(which));
    }

    /** Returns the types of the key and the value of the outermost map that a field holds. */
    private static Type[] entryTypes(Type type) {
        if (type instanceof GenericArrayType a) return entryTypes(a.getGenericComponentType());
        Type[] arguments = ((ParameterizedType) type).getActualTypeArguments();
        return arguments.length == 2 ? arguments : entryTypes(arguments[0]);
    }

    @SuppressWarnings("unchecked") // each value is loaded over one of its own type
    private static void loadMap(Type[] types, Object entries, Words words) throws ReflectiveOperationException {
        var map = (WireMap<Object, Object>) entries;
        map.clear();
        for (int left = words.nextInt(); left > 0; left--) {
            Object key = types[0] instanceof Class<?> c && c.isArray() ? Array.newInstance(c.getComponentType(), words.nextInt()) : KEYS.get(types[0]);
            int at = map.place(load(types[0], key, words));
            map.setValueAt(at, load(types[1], map.valueAt(at), words));
            if (key != null && key.getClass().isArray()) { // as a game may, take the entry out, put it back and reuse the key's array
                Object value = map.valueAt(at);
                map.remove(key);
                map.put(key, value);
                for (int i = 0; i < Array.getLength(key); i++) Array.setInt(key, i, 0);
            }
        }
    }

    /** Spares each use of a member the check of its caller. */
    private static <T extends AccessibleObject> T unchecked(T member) {
        member.setAccessible(true);
        return member;
    }

    private static Method method(Map<Class<?>, Method> known, Object list, String name) {
        return known.computeIfAbsent(list.getClass(), t -> Arrays.stream(t.getMethods())
                .filter(m -> m.getName().equals(name)).findAny().map(Mirror::unchecked).orElseThrow());
    }

    /** Returns the class of the enum that a field holds at any depth, since a null member does not tell. */
    private static Type innermost(Type type) {
        if (type instanceof ParameterizedType p) return innermost(p.getActualTypeArguments()[0]);
        if (type instanceof GenericArrayType a) return innermost(a.getGenericComponentType());
        return type instanceof Class<?> c && c.isArray() ? innermost(c.getComponentType()) : type;
    }

    private static long valueOf(Object member) throws ReflectiveOperationException {
        if (member.getClass().getDeclaringClass() != null) return ((Enum<?>) member).ordinal(); // a union's case
        return fieldsOf(member.getClass()).get(0).getLong(member);
    }

    /** Returns the value that words spell, which is old unless that is immutable. Its field is of the given type. */
    static Object load(Type type, Object old, Words words) throws ReflectiveOperationException {
        if (old instanceof Boolean) return words.nextInt() != 0;
        if (old instanceof Byte) return (byte) words.nextInt();
        if (old instanceof Integer) return words.nextInt();
        if (old instanceof Long) return words.nextLong();
        if (old instanceof Float) return words.nextFloat();
        if (old instanceof Double) return words.nextDouble();
        if (old instanceof String) return new String(words.nextBytes(), UTF_8);
        if (old instanceof Instant) return Instant.ofEpochSecond(words.nextLong() + YEAR_ONE, words.nextInt());
        if (old == null || old instanceof Enum) return member((Class<?>) innermost(type), words.nextLong());
        if (old instanceof Maybe maybe) {
            Field value = fieldsOf(old.getClass()).get(0);
            maybe.present = value.get(old) instanceof String ? !words.skip("none") : words.nextInt() != 0;
            if (maybe.present) value.set(old, load(type, value.get(old), words));
        } else if (old instanceof WireMap) {
            loadMap(entryTypes(type), old, words);
        } else if (old instanceof ReusedList list) {
            list.resize(words.nextInt());
            for (int i = 0; i < list.size(); i++) {
                method(SETTERS, list, "set").invoke(list, i, load(type, method(GETTERS, list, "get").invoke(list, i), words));
            }
        } else if (old.getClass().isArray()) {
            for (int i = 0; i < Array.getLength(old); i++) Array.set(old, i, load(type, Array.get(old, i), words));
        } else {
            for (int i = 0; i < held(old).size(); i++) {
                Field field = held(old).get(i);
                Object value = load(field.getGenericType(), field.get(old), words);
                if (!Modifier.isFinal(field.getModifiers())) field.set(old, value);
            }
        }
        return old;
    }

    private static Object member(Class<?> type, long value) throws ReflectiveOperationException {
        for (Object member : type.getEnumConstants()) {
            if (valueOf(member) == value) return member;
        }
        return null;
    }

    static String spell(Object value) throws ReflectiveOperationException {
        var words = new StringJoiner(" ");
        spell(value, words);
        return words.toString();
    }

    private static void spell(Object value, StringJoiner words) throws ReflectiveOperationException {
        if (value instanceof Boolean v) words.add(Words.of(v));
        else if (value instanceof Byte v) words.add(Words.of(v & 0xff));
        else if (value instanceof Float v) words.add(Words.of(v));
        else if (value instanceof Double v) words.add(Words.of(v));
        else if (value instanceof Number v) words.add(Words.of(v.longValue()));
        else if (value instanceof String v) words.add(Words.of(v.getBytes(UTF_8)));
        else if (value instanceof Instant v) words.add(Words.of(v.getEpochSecond() - YEAR_ONE)).add(Words.of(v.getNano()));
        else if (value == null || value instanceof Enum) words.add(Words.of(value == null ? 0 : valueOf(value)));
        else spellParts(value, words);
    }

    private static void spellParts(Object value, StringJoiner words) throws ReflectiveOperationException {
        if (value instanceof Maybe maybe) {
            Object inner = fieldsOf(value.getClass()).get(0).get(value);
            if (!(inner instanceof String)) words.add(Words.of(maybe.present));
            else if (!maybe.present) words.add("none");
            if (maybe.present) spell(inner, words);
        } else if (value instanceof WireMap<?, ?> map) {
            words.add(Words.of(map.size()));
            for (int i = 0; i < map.size(); i++) {
                if (map.keyAt(i).getClass().isArray()) words.add(Words.of(Array.getLength(map.keyAt(i))));
                spell(map.keyAt(i), words);
                spell(map.valueAt(i), words);
            }
        } else if (value instanceof ReusedList list) {
            words.add(Words.of(list.size()));
            for (int i = 0; i < list.size(); i++) spell(method(GETTERS, list, "get").invoke(list, i), words);
        } else if (value.getClass().isArray()) {
            for (int i = 0; i < Array.getLength(value); i++) spell(Array.get(value, i), words);
        } else {
            for (Field field : held(value)) spell(field.get(value), words);
        }
    }
}
