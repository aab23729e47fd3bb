using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;

namespace AOT
{
    [AttributeUsage(AttributeTargets.Method)]
    public sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }
}

namespace UnityEngine
{
    // The little of Unity's scripting API that the package and its sample use. Objects only remember what is done to them.

    public struct Vector2
    {
        public float x, y;

        public Vector2(float x, float y) => (this.x, this.y) = (x, y);
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
    }

    public struct Quaternion
    {
        public float x, y, z, w;

        public Quaternion(float x, float y, float z, float w) => (this.x, this.y, this.z, this.w) = (x, y, z, w);

        public static Quaternion Euler(float x, float y, float z) => throw new NotSupportedException("the guide's code is only compiled");
    }

    public static class Mathf
    {
        public const float Rad2Deg = 57.29578f;
    }

    public enum PrimitiveType { Capsule = 1, Cube = 3 }

    [AttributeUsage(AttributeTargets.Class)]
    public sealed class DefaultExecutionOrder : Attribute
    {
        public DefaultExecutionOrder(int order) { }
    }

    public class Object
    {
        internal static readonly List<GameObject> Scene = new List<GameObject>();

        public string name { get; set; } = "";

        public static GameObject Instantiate(GameObject original, Vector3 position, Quaternion rotation)
        {
            GameObject made = original.Copy();
            (made.transform.position, made.transform.rotation) = (position, rotation);
            Scene.Add(made);
            return made;
        }

        public static void Destroy(Object obj) => Scene.Remove((GameObject)obj);
    }

    public sealed class Coroutine
    {
        internal readonly IEnumerator Steps;

        internal Coroutine(IEnumerator steps) => Steps = steps;

        internal bool Advance() => (Steps.Current is AsyncOperation wait && !wait.isDone) || Steps.MoveNext();
    }

    public class AsyncOperation
    {
        private readonly Func<bool> done;

        internal AsyncOperation(Func<bool> done) => this.done = done;

        public bool isDone => done();
    }

    public class MonoBehaviour : Object
    {
        private readonly List<Coroutine> coroutines = new List<Coroutine>();

        public Transform transform { get; } = new Transform();

        public Coroutine StartCoroutine(IEnumerator steps)
        {
            var coroutine = new Coroutine(steps);
            if (steps.MoveNext()) coroutines.Add(coroutine);
            return coroutine;
        }

        public void StopCoroutine(Coroutine coroutine) => coroutines.Remove(coroutine);

        /// <summary>Does what Unity does after each Update.</summary>
        internal void RunCoroutines() => coroutines.RemoveAll(c => !c.Advance());
    }

    public class Transform : Object
    {
        public Vector3 position { get; set; }

        public Quaternion rotation { get; set; }
    }

    public sealed class GameObject : Object
    {
        private readonly Func<MonoBehaviour>[] recipes;
        private readonly MonoBehaviour[] scripts;

        /// <summary>Makes a prefab, which is not in the scene.</summary>
        internal GameObject(string name, params Func<MonoBehaviour>[] recipes) =>
            (this.name, this.recipes, scripts) = (name, recipes, Array.ConvertAll(recipes, make => make()));

        public Transform transform { get; } = new Transform();

        public static GameObject CreatePrimitive(PrimitiveType type) => Instantiate(new GameObject(type.ToString()), default, default);

        public T[] GetComponentsInChildren<T>(bool includeInactive) => scripts.OfType<T>().ToArray();

        internal GameObject Copy() => new GameObject(name, recipes);
    }

    public static class Input
    {
        internal static float Horizontal { get; set; }

        public static float GetAxis(string name) => name == "Horizontal" ? Horizontal : 0;
    }

    public static class Application
    {
        public static event System.Action? quitting;

        public static string persistentDataPath { get; internal set; } = "";

        public static string absoluteURL { get; internal set; } = "";

        internal static int Listeners => quitting?.GetInvocationList().Length ?? 0;

        internal static void Quit() => quitting?.Invoke();
    }

    public static class Debug
    {
        internal static readonly List<string> Lines = new List<string>();

        public static void Log(object? message) => Lines.Add($"{message}");

        public static void LogWarning(object? message) => Lines.Add($"warning: {message}");

        public static void LogException(Exception exception, Object? context) => Lines.Add($"exception: {exception}");
    }
}
