#nullable enable
using System;
using System.Linq;
using System.Reflection;
using System.Threading;
using UnityEngine;

/// <summary>
/// Plays Unity's part for the guide's component, with the right arrow held down. Each argument sets a field, as NAME=VALUE.
/// It prints the console's lines, and a line about the scene whenever that changes.
/// </summary>
internal static class Editor
{
    private static void Main(string[] args)
    {
        var coins = new Coins();
        foreach (string[] field in args.Select(arg => arg.Split('=', 2))) typeof(Coins).GetField(field[0])!.SetValue(coins, field[1]);
        void Send(string method) => typeof(Coins).GetMethod(method, BindingFlags.NonPublic | BindingFlags.Instance)!.Invoke(coins, null);

        Input.Horizontal = 1;
        Send("OnEnable");
        for (string last = ""; ; Thread.Sleep(16))
        {
            Send("Update");
            coins.RunCoroutines();
            Debug.Lines.ForEach(Console.WriteLine);
            Debug.Lines.Clear();
            string now = Describe(coins);
            if (now != last) Console.WriteLine(now);
            last = now;
        }
    }

    private static string Describe(Coins coins)
    {
        if (coins.Client == null) return "logging in";
        ulong id = coins.Client.Controlled;
        GameObject? mine = coins.ObjectOf(id);
        var others = UnityEngine.Object.Scene.Where(o => o != mine).Select(o => $"{o.name}@{Math.Round(o.transform.position.x)}");
        return $"room={coins.Client.Room} name={coins.Client.Get<Game.Player>(id)?.Name} x={mine?.transform.position.x:F0} others={string.Join(",", others.OrderBy(o => o))}";
    }
}
