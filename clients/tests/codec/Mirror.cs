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
/// tests. A value is its numbers in order. A list begins with its length, and an optional with 0 or 1, except that
/// an optional string is "none" or its bytes.
/// </summary>
internal sealed class Mirror
{
    private const BindingFlags Own = BindingFlags.Public | BindingFlags.Instance;

    private readonly Type type;
    private readonly TypeCode code;
    private readonly bool isEnum, isNullable, isOptional;
    private readonly Mirror? inner; // of an array, a list or a nullable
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
            listItems = type.GetField("items", BindingFlags.NonPublic | BindingFlags.Instance);
            (listResize, listCount) = (type.GetMethod("Resize"), type.GetMethod("get_Count"));
        }
        if (type.IsArray || isNullable || listItems != null) inner = new Mirror(type.GetElementType() ?? type.GenericTypeArguments[0]);
        else if (code == TypeCode.Object) fields = type.GetFields(Own).OrderBy(f => f.MetadataToken).Select(f => (f, new Mirror(f.FieldType))).ToArray();
    }

    /// <summary>Returns the value that words spell, which is old if that is an object.</summary>
    public object? Load(object? old, Words words)
    {
        if (code != TypeCode.Object) return LoadLeaf(words);
        if (type == typeof(Timestamp)) return new Timestamp(words.Long(), words.Int());
        if (isNullable) return words.Int() == 0 ? null : inner!.Load(null, words);
        old ??= Activator.CreateInstance(type);
        if (inner != null)
        {
            listResize?.Invoke(old, new object[] { words.Int() });
            (IList items, int count) = Items(old!);
            for (int i = 0; i < count; i++) items[i] = inner.Load(items[i], words);
        }
        foreach ((FieldInfo info, Mirror mirror) in fields)
        {
            object? value = mirror.Load(info.IsInitOnly ? info.GetValue(old) : null, words);
            if (!info.IsInitOnly) info.SetValue(old, value);
            if (isOptional && value is false) break;
        }
        return old;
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
        else if (inner != null)
        {
            (IList items, int count) = Items(value!);
            if (listItems != null) words.Add(Words.Of(count));
            for (int i = 0; i < count; i++) inner.Spell(items[i], words);
        }
        foreach ((FieldInfo info, Mirror mirror) in fields)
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
