using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Text;
using Gamewire;

/// <summary>
/// Turns words into a generated value and back, by reflection, so that the test owes nothing to the code that it
/// tests. A value is its numbers in order. A list or a map begins with its length, a union with its case, and an
/// optional with 0 or 1, except that an optional string is "none" or its bytes.
/// </summary>
internal sealed class Mirror
{
    private const BindingFlags Own = BindingFlags.Public | BindingFlags.Instance, Hidden = BindingFlags.NonPublic | BindingFlags.Instance;

    private readonly Type type;
    private readonly TypeCode code;
    private readonly bool isEnum, isNullable, isOptional, isUnion;
    private readonly Mirror? inner; // of an array, a list or a nullable
    private readonly (Mirror Key, Mirror Values)? map;
    private readonly FieldInfo? listItems;
    private readonly MethodInfo? listResize, listCount;
    private readonly (FieldInfo Info, Mirror Mirror)[] fields = Array.Empty<(FieldInfo, Mirror)>();

    public Mirror(Type type)
    {
        Type? generic = type.IsGenericType ? type.GetGenericTypeDefinition() : null;
        (this.type, code, isEnum) = (type, Type.GetTypeCode(type), type.IsEnum);
        (isNullable, isOptional) = (generic == typeof(Nullable<>), generic == typeof(Optional<>));
        if (generic == typeof(WireList<>))
        {
            listItems = type.GetField("items", Hidden);
            (listResize, listCount) = (type.GetMethod("Resize"), type.GetMethod("get_Count"));
        }
        isUnion = type.GetFields(Own).Any(f => f.FieldType.DeclaringType == type);
        if (generic == typeof(WireMap<,>)) map = (new Mirror(type.GenericTypeArguments[0]), new Mirror(type.GetField("values", Hidden).FieldType));
        else if (type.IsArray || isNullable || listItems != null) inner = new Mirror(type.GetElementType() ?? type.GenericTypeArguments[0]);
        else if (code == TypeCode.Object) fields = type.GetFields(Own).OrderBy(f => f.MetadataToken).Select(f => (f, new Mirror(f.FieldType))).ToArray();
    }

    /// <summary>Returns the value that words spell, which is old if that is an object.</summary>
    public object? Load(object? old, Words words)
    {
        if (code != TypeCode.Object) return LoadLeaf(words);
        if (type == typeof(Timestamp)) return new Timestamp(words.Long(), words.Int());
        if (isNullable) return words.Int() == 0 ? null : inner!.Load(null, words);
        old ??= Activator.CreateInstance(type);
        if (map != null) LoadMap(old!, words);
        if (inner != null)
        {
            listResize?.Invoke(old, new object[] { words.Int() });
            (IList items, int count) = Items(old!);
            for (int i = 0; i < count; i++) items[i] = inner.Load(items[i], words);
        }
        foreach ((FieldInfo info, Mirror mirror) in Held(old))
        {
            object? value = mirror.Load(info.IsInitOnly ? info.GetValue(old) : null, words);
            if (!info.IsInitOnly) info.SetValue(old, value);
            if (isOptional && value is false) break;
        }
        return old;
    }

    // It is lazy, so that a union's case is loaded before it chooses the variant.
    private IEnumerable<(FieldInfo, Mirror)> Held(object? value) =>
        isUnion ? fields.Where((_, i) => i == 0 || i == Convert.ToInt32(fields[0].Info.GetValue(value))) : fields;

    private (IList, int) Values(object entries) => map!.Value.Values.Items(type.GetField("values", Hidden).GetValue(entries));

    private void LoadMap(object entries, Words words)
    {
        type.GetMethod("Clear").Invoke(entries, null);
        for (int left = words.Int(); left > 0; left--)
        {
            Mirror key = map!.Value.Key;
            object? blank = key.type.IsArray ? Array.CreateInstance(key.type.GetElementType(), words.Int()) : null;
            int at = (int)type.GetMethod("Place").Invoke(entries, new[] { key.Load(blank, words) });
            (IList values, _) = Values(entries);
            values[at] = map.Value.Values.inner!.Load(values[at], words);
            if (blank is Array parts) MoveAndBack(entries, parts, values[at]);
        }
    }

    // Does what a game may: it moves a value between keys, and then reuses the key's array.
    private void MoveAndBack(object entries, Array key, object? value)
    {
        Array other = Array.CreateInstance(key.GetType().GetElementType(), 0);
        foreach ((Array from, Array to) in new[] { (key, other), (other, key) })
        {
            type.GetMethod("set_Item").Invoke(entries, new[] { to, value });
            type.GetMethod("Remove").Invoke(entries, new object[] { from });
        }
        Array.Clear(key, 0, key.Length);
    }

    private void SpellMap(object entries, List<string> words)
    {
        (IList values, int count) = Values(entries);
        words.Add(Words.Of(count));
        for (int i = 0; i < count; i++)
        {
            object key = type.GetMethod("KeyAt").Invoke(entries, new object[] { i });
            if (key is Array parts) words.Add(Words.Of(parts.Length));
            map!.Value.Key.Spell(key, words);
            map.Value.Values.inner!.Spell(values[i], words);
        }
    }

    private (IList, int) Items(object value) =>
        value is Array array ? ((IList)array, array.Length) : ((IList)listItems!.GetValue(value), (int)listCount!.Invoke(value, null));

    private object? LoadLeaf(Words words)
    {
        if (isEnum) return Enum.ToObject(type, words.Long());
        switch (code)
        {
            case TypeCode.String: return words.Skip("none") ? null : Encoding.UTF8.GetString(words.Bytes());
            case TypeCode.Single: return words.Float();
            case TypeCode.Double: return words.Double();
            case TypeCode.UInt64: return words.Unsigned();
            default: return Convert.ChangeType(words.Long(), code, CultureInfo.InvariantCulture);
        }
    }

    public string Spell(object value)
    {
        var words = new List<string>();
        Spell(value, words);
        return string.Join(" ", words.ToArray());
    }

    private void Spell(object? value, List<string> words)
    {
        if (code != TypeCode.Object)
        {
            words.Add(SpellLeaf(value));
        }
        else if (value is Timestamp time && !isNullable)
        {
            words.Add(Words.Of(time.Seconds) + " " + Words.Of(time.Nanos));
        }
        else if (isNullable)
        {
            words.Add(Words.Of(value != null));
            if (value != null) inner!.Spell(value, words);
        }
        else if (map != null)
        {
            SpellMap(value!, words);
        }
        else if (inner != null)
        {
            (IList items, int count) = Items(value!);
            if (listItems != null) words.Add(Words.Of(count));
            for (int i = 0; i < count; i++) inner.Spell(items[i], words);
        }
        foreach ((FieldInfo info, Mirror mirror) in Held(value))
        {
            object? part = info.GetValue(value);
            mirror.Spell(part, words);
            if (isOptional && part is false) break;
        }
    }

    private string SpellLeaf(object? value) => code switch
    {
        TypeCode.String => value is string text ? Words.Of(Encoding.UTF8.GetBytes(text)) : "none",
        TypeCode.Single => Words.Of((float)value!),
        TypeCode.Double => Words.Of((double)value!),
        TypeCode.UInt64 => Words.Of(((IConvertible)value!).ToUInt64(null)),
        _ => Words.Of(((IConvertible)value!).ToInt64(null)),
    };
}
