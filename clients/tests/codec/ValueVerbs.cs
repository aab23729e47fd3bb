using System;
using System.Linq;
using System.Reflection;
using Gamewire;

/// <summary>Verbs for one generated class.</summary>
internal abstract class ValueVerbs
{
    public static Func<string, Words, string> For(string className)
    {
        Type type = Type.GetType(className, throwOnError: true);
        if (type.GetField("Instance", BindingFlags.Public | BindingFlags.Static)?.GetValue(null) is Schema schema)
        {
            return (verb, a) => verb == "find" ? $"{schema.Find((uint)a.Long())}" : string.Join(" ", schema.Types.Select(t => t.Name).Prepend(schema.Protocol(a.Next())));
        }
        return ((ValueVerbs)Activator.CreateInstance(typeof(ValueVerbs<>).MakeGenericType(type))).Run;
    }

    protected abstract string Run(string verb, Words a);
}

/// <summary>It holds a value, the one before it as a baseline, and a target that every decode reuses.</summary>
internal sealed class ValueVerbs<T> : ValueVerbs where T : class, IValue<T>, new()
{
    private readonly Mirror mirror = new Mirror(typeof(T));
    private readonly BitWriter w = new BitWriter();
    private readonly BitReader r = new BitReader();
    private readonly T target = new T();
    private readonly ulong[] codes = new ulong[1 << 16];
    private T value = new T(), baseline = new T();
    private int version;

    protected override string Run(string verb, Words a)
    {
        w.Reset();
        w.Version = version;
        switch (verb)
        {
            case "value":
                (value, baseline) = (baseline, value);
                mirror.Load(value, a);
                return Words.Of(value.Equal(baseline));
            case "version": return Words.Of(version = a.Int());
            case "new": return mirror.Spell(new T());
            case "encode": value.Encode(w); return Written();
            case "delta": value.EncodeDelta(w, baseline); return Written();
            case "decode": target.Decode(Reading(a)); return Decoded();
            case "apply": target.DecodeDelta(Reading(a), baseline); return Decoded();
            case "update":
                target.CopyFrom(baseline);
                target.DecodeDelta(Reading(a), target);
                return Decoded();
            case "round":
                target.CopyFrom(value);
                ((IRounded)target).WireRound();
                return mirror.Spell(target);
            case "blend":
                ((IBlended)target).WireBlend((IEntity)baseline, (IEntity)value, a.Double());
                target.Encode(w);
                return Written();
            case "allocated": return Words.Of(Allocated(a.Int() != 0 ? baseline : value));
            case "sizes": return string.Join(" ", new[] { "MaxBytes", "MaxDeltaBytes" }.Select(name => Words.Of((int)typeof(T).GetField(name).GetValue(null))));
            case "message": return Describe(((IMessage)value).WireType.Create().WireType);
            case "entity": return Describe(((IEntity)value).WireEntity.Create().WireEntity);
            case "codes": return string.Join(" ", codes.Take(((IEntity)value).GetCodes(codes, 1)).Skip(1).Select(Words.Of));
            case "setcodes":
                for (int i = 1, count = a.Int(); i <= count; i++) codes[i] = a.Unsigned();
                return $"{Words.Of(((IEntity)target).SetCodes(codes, 1) - 1)} {mirror.Spell(target)}";
            default: throw new ArgumentException(verb);
        }
    }

    private string Written() => w.Failed ? "failed" : Words.Of(w.Bytes);

    private string Decoded() => r.Failed ? "failed" : $"{Words.Of(r.Position)} {mirror.Spell(target)}";

    private BitReader Reading(Words a)
    {
        r.Reset(a.Bytes());
        r.Version = version;
        return r;
    }

    private static string Describe(MessageType t) => string.Join(" ", t.Name, Words.Of(t.Id), Words.Of(t.Channel),
        Words.Of((int)t.Direction), Words.Of(t.MaxBytes), t.Reply?.Name ?? "none", Words.Of(t.Layout));

    private static string Describe(EntityType t) => t.Name + string.Concat(t.Fields.Select(Describe));

    private static string Describe(EntityField f) =>
        $" {f.Name} {Words.Of(f.Bits)} {Words.Of(f.Float)} {Words.Of(f.Default)} {Words.Of(f.Private)} {Words.Of(f.Life)} ={f.Meaning}" +
        (f.Items == null ? "" : $" {Words.Of(f.Max)} {Words.Of(f.Items.Count)}" + string.Concat(f.Items.Select(Describe)));

    // The bytes that every method allocates for the value and another in turn, after one round to warm up.
    private long Allocated(T other)
    {
        long before = 0;
        for (int round = 0; round < 3; round++)
        {
            if (round == 1) before = GC.GetAllocatedBytesForCurrentThread();
            Exercise(value);
            Exercise(other);
        }
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    private void Exercise(T source)
    {
        w.Reset();
        source.Encode(w);
        source.EncodeDelta(w, baseline);
        r.Reset(w.Bytes);
        target.Decode(r);
        target.DecodeDelta(r, baseline);
        if (r.Failed || !target.Equal(source)) throw new InvalidOperationException("a value changed on the way: " + r.Error);
        target.CopyFrom(source);
        (source as IEntity)?.GetCodes(codes, 0);
        (target as IEntity)?.SetCodes(codes, 0);
    }
}
